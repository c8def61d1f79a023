// Bundles what the package ships into dist/. Name parts as arguments to build only those.
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const node = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

const parts = {
  cli: () =>
    build({
      ...node,
      entryPoints: ['controller/cli/main.ts'],
      outfile: 'dist/heckler.cjs',
      packages: 'external',
      banner: { js: '#!/usr/bin/env node' },
    }),

  // Self-contained but for koffi's binaries, because the image installs nothing from npm.
  sidecar: () =>
    build({
      ...node,
      entryPoints: ['proxy/main.ts'],
      outfile: 'dist/sidecar.cjs',
      external: ['koffi'],
    }),
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
await Promise.all(chosen.map((name) => parts[name]()));
