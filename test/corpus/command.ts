import { existsSync, writeFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { program } from 'commander';
import { entriesIn, savedScores, SCORES } from './entries';
import { readLabels } from './labels';
import { needsDocker, record, tapeNames } from './record';
import { replay } from './replay';
import { reportOf, totalOf } from './report';
import { regressions, scoreOf } from './score';
import { packTape, readTape } from './tape';

/** npm runs its scripts in the repository, wherever the command was typed. */
const typed = (path: string) => resolve(process.env.INIT_CWD ?? '.', path);

function chosen(word: string) {
  const named = entriesIn().filter(({ name }) => name.startsWith(word));
  if (named.length > 0) return named;
  if (existsSync(typed(word))) return entriesIn(typed(word));
  return program.error(`"${word}" is no tape of the corpus, and no file or folder.`);
}

async function report(words: string[], { all, save, json }) {
  const own = new Set(entriesIn().map(({ tape }) => tape));
  const saved = savedScores();
  const scores = [];
  for (const entry of words.length > 0 ? words.flatMap(chosen) : entriesIn()) {
    const { name } = entry;
    const { result } = await replay(readTape(entry.tape));
    if (json) {
      console.log(JSON.stringify(result));
      continue;
    }
    const labels = entry.labels ? readLabels(entry.labels) : { bugs: [], tolerated: [] };
    const score = scoreOf(result, labels);
    scores.push(score);
    console.log(reportOf({ name, result, labels, score }, all).join('\n'));
    if (!entry.labels) console.log(`  It has no ${name}.yaml, so every finding counts as false.`);
    if (!own.has(entry.tape)) continue;
    const worse = saved[name] ? regressions(score, saved[name]) : [];
    for (const sentence of worse) console.log(`  WORSE: ${sentence}`);
    if (worse.length > 0 && !save) process.exitCode = 1;
    saved[name] = score;
  }
  if (!json) console.log(`\n${totalOf(scores)}`);
  if (save) writeFileSync(SCORES, `${JSON.stringify(saved, null, 2)}\n`);
}

async function recordAll(names: string[], { maxTime }) {
  const unknown = names.find((name) => !tapeNames().includes(name));
  if (unknown) program.error(`Write test/corpus/labels/${unknown}.yaml first. It may be empty.`);
  for (const name of names.length > 0 ? names : tapeNames().filter((it) => !needsDocker(it))) {
    const live = await record(name, maxTime);
    const { result } = await replay(readTape(chosen(name).find((it) => it.name === name).tape));
    const verdicts = new Map(result.executions.map((it) => [it.id, it.harm ?? it.verdict]));
    const unlike = live.executions.filter((it) => verdicts.get(it.id) !== (it.harm ?? it.verdict));
    console.log(`${name}: ${live.headline}`);
    for (const { id, sentence } of unlike)
      console.log(`  The replay has ${verdicts.get(id)}, where the run had: ${sentence}`);
  }
}

program.name('npm run corpus --');
program
  .command('report', { isDefault: true })
  .description('replay tapes, and print missed bugs, false findings and ranks')
  .argument('[tapes...]', "the start of a tape's name, a file or a folder; by default, the corpus")
  .option('--all', 'print every question, with all its faults')
  .option('--json', "print each tape's result as `heckler run --json` does, one on a line")
  .option('--save', 'make these the scores that the tests hold the analysis to')
  .action(report);
program
  .command('record')
  .description('run the built CLI on apps of the corpus, and replace their tapes')
  .argument('[names...]', 'by default, all that need no Docker')
  .option('--max-time <duration>', 'stop each search early')
  .action(recordAll);
program
  .command('pack')
  .description('make a tape of what `HECKLER_TAPE=RAW heckler run` wrote')
  .argument('<raw>')
  .argument('<project>', 'the folder in which it ran')
  .argument('<tape>', 'the file to write, ending in .tape')
  .action((raw, project, tape) => packTape(typed(raw), typed(project), typed(tape)));
void program.parseAsync();
