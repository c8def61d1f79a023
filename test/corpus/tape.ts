// A packed tape is all that one run recorded, with the stored run's header as its last line.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir, hostname } from 'node:os';
import { dirname } from 'node:path';
import { brotliCompressSync, brotliDecompressSync, constants, gunzipSync } from 'node:zlib';
import { isNotHealed } from '../../controller/analysis/outcome/outcome-id';
import { lastRun } from '../../controller/app/judged-runs';
import { parseTapeLine } from '../../controller/store/tape';
import { repository } from '../support/heckler';

export const TAPE = '.tape';

/** A tape may be longer than the longest string. */
function* linesOf(bytes: Buffer) {
  for (let start = 0, end; (end = bytes.indexOf('\n', start)) >= 0; start = end + 1)
    yield bytes.toString('utf8', start, end);
}

/** Joins what `HECKLER_TAPE=raw heckler run` wrote to the last run of the project in `root`. */
export function packTape(raw: string, root: string, file: string) {
  const { header, executions, healthy } = lastRun(root);
  const run = {
    type: 'run',
    header: { ...header, tests: undefined, owner: { host: '', pid: 0 } },
    testNames: header.tests?.map(({ name }) => name),
    // Only the live stack could show these.
    untried: healthy.untried,
    // A plan may have run several times. Its duration tells which recording the run kept.
    kept: [...executions.values()]
      .filter(({ plan }) => plan.length > 0)
      .map(({ plan, durationMs, outcome }) => ({
        plan,
        durationMs,
        notHealed: isNotHealed(outcome),
      })),
  };
  const withoutThisMachine = (line: string) =>
    line
      .replaceAll(root, '/project')
      .replaceAll(repository, '/heckler')
      .replaceAll(`${homedir()}/`, '/home/')
      .replaceAll(`"${hostname()}"`, '"host"');
  const lines = [...linesOf(gunzipSync(readFileSync(raw))), JSON.stringify(run)];
  if (!lines.some((line) => line.startsWith('{"type":"learning"')))
    throw new Error(`${raw} has no healthy runs. Remove ${root}/.heckler, and run Heckler again.`);
  const bytes = Buffer.concat(lines.map((line) => Buffer.from(`${withoutThisMachine(line)}\n`)));
  const params = { [constants.BROTLI_PARAM_QUALITY]: 7, [constants.BROTLI_PARAM_LGWIN]: 24 };
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, brotliCompressSync(bytes, { params }));
}

export function readTape(file: string) {
  const entries = [...linesOf(brotliDecompressSync(readFileSync(file)))].map(parseTapeLine);
  const all = (type) => entries.filter((entry) => entry.type === type);
  const taken = all('recording');
  const learnings = all('learning').map(({ recordings, lessons }) => ({
    recordings: recordings.map((number) => taken[number].recording),
    lessons,
  }));
  const [{ config }] = all('config');
  const [{ header, testNames, untried, kept }] = all('run');
  return { config, header, testNames, untried, kept, taken, learnings };
}
