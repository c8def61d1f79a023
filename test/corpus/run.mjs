// npm run corpus [-- ...]: bundles command.ts, which says what the arguments are, and runs it.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const inRepository = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));

// Two folders deep like its source, so that paths from `__dirname` to the repository still hold.
const outfile = inRepository('.cache/corpus/command.cjs');
const entryPoints = [inRepository('test/corpus/command.ts')];
await build({ entryPoints, outfile, bundle: true, platform: 'node', packages: 'external' });
createRequire(import.meta.url)(outfile);
