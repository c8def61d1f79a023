// Where the corpus keeps its tapes, their labels and their saved scores.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { repository } from '../support/heckler';
import { TAPE } from './tape';

export const inCorpus = (...path: string[]) => join(repository, 'test', 'corpus', ...path);

export const SCORES = inCorpus('scores.json');

export const savedScores = () => JSON.parse(readFileSync(SCORES, 'utf8'));

/** A tape's labels are NAME.yaml, beside it or else in labels/. */
function entryOf(tape: string) {
  const name = basename(tape, TAPE);
  const labels = [`${tape.slice(0, -TAPE.length)}.yaml`, inCorpus('labels', `${name}.yaml`)];
  return { name, tape, labels: labels.find((file) => existsSync(file)) };
}

/** `path` is a tape, or a folder of tapes. */
export function entriesIn(path = inCorpus('tapes')) {
  if (!statSync(path).isDirectory()) return [entryOf(path)];
  const tapes = readdirSync(path).filter((file) => file.endsWith(TAPE));
  return tapes.sort().map((file) => entryOf(join(path, file)));
}
