// npm run bench [-- NAME... [FLAG...]]
// Each NAME.bench.ts here exports a default function that takes the flags, and resolves with the
// figures that it measured or yields them one by one.
import { readdirSync } from 'node:fs';
import { createRequire } from 'node:module';
import { availableParallelism, cpus, loadavg } from 'node:os';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('../..', import.meta.url)));

const known = readdirSync('test/bench').flatMap(
  (file) => /^(.+)\.bench\.ts$/.exec(file)?.[1] ?? [],
);
const args = process.argv.slice(2);
const firstFlag = args.findIndex((arg) => arg.startsWith('-'));
const flags = firstFlag < 0 ? [] : args.splice(firstFlag);
const chosen = args.length > 0 ? args : known;
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`There is no benchmark named "${unknown}". Choose from: ${known.join(', ')}.`);
  process.exit(2);
}

async function load(name) {
  // Two folders deep like its source, so that paths from `__dirname` to the repository still hold.
  const outfile = resolve(`.cache/bench/${name}.cjs`);
  const entryPoints = [`test/bench/${name}.bench.ts`];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', packages: 'external' });
  return createRequire(import.meta.url)(outfile).default;
}

function print({ measure, value, target, met }) {
  const verdict = target === undefined ? '' : `${met ? 'meets' : 'MISSES'} ${target}`;
  console.log(`  ${measure.padEnd(52)} ${value.padEnd(34)} ${verdict}`.trimEnd());
  if (met === false) process.exitCode = 1;
}

const machine = `${availableParallelism()} × ${cpus()[0]?.model}`;
console.log(`Node ${process.version}, ${machine}, load ${loadavg()[0].toFixed(1)}`);
for (const name of chosen) {
  console.log(`\n${name}`);
  try {
    const measure = await load(name);
    for await (const figure of await measure(flags)) print(figure);
  } catch (error) {
    console.log(`  FAILED: ${error.message}`);
    process.exitCode = 1;
  }
}
