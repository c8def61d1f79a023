// Bundles each service into one file in dist/, so that its image installs nothing.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

await build({
  absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
  entryPoints: {
    gateway: 'src/gateway.ts',
    tickets: 'src/tickets/main.ts',
    pay: 'src/pay.ts',
    mail: 'src/mail.ts',
    sms: 'src/sms.ts',
    'embedded-db': 'src/embedded-db.ts',
  },
  outdir: 'dist',
  outExtension: { '.js': '.cjs' },
  bundle: true,
  platform: 'node',
  target: 'node20',
  // PGlite loads its WebAssembly from beside its own files.
  external: ['@electric-sql/*', 'pg-native'],
  logLevel: 'warning',
});
