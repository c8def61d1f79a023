// Bundles each service into one file in dist/, so that its image installs nothing.
import { statSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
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

// The embedded database starts from a snapshot, because creating a cluster takes seconds.
const snapshot = new URL('dist/empty-db.tar.gz', import.meta.url);
const modified = (url) => statSync(url, { throwIfNoEntry: false })?.mtimeMs ?? 0;
if (modified(snapshot) <= modified(new URL(import.meta.resolve('@electric-sql/pglite')))) {
  const db = new PGlite();
  await db.waitReady;
  writeFileSync(snapshot, Buffer.from(await (await db.dumpDataDir('gzip')).arrayBuffer()));
  await db.close();
}
