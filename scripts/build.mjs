// Bundles what the package ships into dist/. Name parts as arguments to build only those.
import { cp, readFile, writeFile } from 'node:fs/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { buildWithNotices } from './notices.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const node = { bundle: true, platform: 'node', target: 'node20', logLevel: 'warning' };

let agent;

/** Reads and restores files: in a container of the sidecar's image, or as a child of the CLI. */
const fileAgent = () =>
  (agent ??= build({
    ...node,
    entryPoints: ['state/files/agent/main.ts'],
    outfile: 'dist/files.cjs',
    external: ['koffi'],
  }));

const parts = {
  cli: () =>
    Promise.all([
      fileAgent(),
      build({
        ...node,
        entryPoints: ['controller/ui/cli/main.ts'],
        outfile: 'dist/heckler.cjs',
        packages: 'external',
        banner: { js: '#!/usr/bin/env node' },
      }),
    ]),

  // What test runners load, so that one test can be run alone.
  hooks: () => cp('controller/runtime/suite/hooks', 'dist/hooks', { recursive: true }),

  // Gives page.js and page.css, which the CLI inlines in the live page and in reports.
  page: () =>
    buildWithNotices({
      entryPoints: ['controller/ui/page/main.tsx'],
      outfile: 'dist/page.js',
      bundle: true,
      minify: true,
      target: 'es2022',
      logLevel: 'warning',
    }),

  // Self-contained but for koffi's binaries, because the image installs nothing from npm.
  sidecar: () =>
    Promise.all([
      buildWithNotices({
        ...node,
        entryPoints: ['proxy/sidecar/main.ts'],
        outfile: 'dist/sidecar.cjs',
        external: ['koffi'],
      }),
      fileAgent(),
    ]),

  // Each entry stands alone, so its declarations need no type-checker.
  adapter: async () => {
    const { default: ts } = await import('typescript');
    for (const name of ['index', 'client']) {
      const source = `adapter/${name}.ts`;
      const { outputText, diagnostics } = ts.transpileDeclaration(
        await readFile(source, 'utf8'),
        {},
      );
      if (diagnostics.length > 0) throw new Error(`${source}: an export lacks a type annotation`);
      for (const [format, letter] of Object.entries({ cjs: 'c', esm: 'm' })) {
        const outfile = `dist/adapter/${name}.${letter}js`;
        await build({ ...node, entryPoints: [source], outfile, format });
        await writeFile(`dist/adapter/${name}.d.${letter}ts`, outputText);
      }
    }
  },
};

const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
await Promise.all(chosen.map((name) => parts[name]()));
