// Whether pruning and screening lose a harm: the default search against `--no-screen --no-prune`.
import { readFileSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { Command } from 'commander';
import { EXAMPLE_TESTS, examplesOption, newExample } from './example-apps';
import { missedHarms } from './missed-harms';
import type { Figure } from './rounds';
import { timedRun } from './timed-run';

const command = new Command('npm run bench -- short-cuts')
  .argument('[run...]', 'after a second --, the arguments for `heckler run` in that project')
  .addOption(examplesOption())
  .option('--project <folder>', 'a project to search in place of the examples')
  .option('--results <files...>', 'compare two results of `heckler run --json`, the default first');

export default async function* measure(args: string[]): AsyncGenerator<Figure> {
  const { apps, project, results } = command.parse(args, { from: 'user' }).opts();
  if (results) {
    const [usual, thorough] = results.map((file) => JSON.parse(readFileSync(file, 'utf8')));
    return yield* compare('The results', usual, thorough);
  }
  if (project) return yield* searchTwice(basename(project), () => resolve(project), command.args);
  for (const name of apps)
    yield* searchTwice(name, () => newExample(name), ['--', ...EXAMPLE_TESTS[name]]);
}

/** The default search goes first, or it would begin with the failures that the other has retained. */
async function* searchTwice(name: string, root: () => string, args: string[]) {
  const search = async (...flags: string[]) =>
    (await timedRun(root(), [...flags, ...args], { mayBeInconclusive: true })).result;
  yield* compare(name, await search(), await search('--no-screen', '--no-prune'));
}

function compare(name: string, usual, thorough): Figure[] {
  const both = (count) => [usual, thorough].map(count).join(', ');
  const unknown = ({ executions }) => executions.filter((it) => it.verdict === 'inconclusive');
  const missed = missedHarms(usual, thorough);
  return [
    { measure: `${name}: executions, with and without`, value: both((it) => it.executions.length) },
    { measure: `${name}: inconclusive`, value: both((it) => unknown(it).length) },
    {
      measure: `${name}: pending`,
      value: both((it) => it.pending),
      target: 'none',
      met: usual.pending + thorough.pending === 0,
    },
    {
      measure: `${name}: harms that the default search lacks`,
      value: String(missed.length),
      target: 'none',
      met: missed.length === 0,
    },
    ...missed.map(({ id, harm, sentence }) => ({ measure: `  ${id}, ${harm}`, value: sentence })),
  ];
}
