// With HECKLER_TAPE=FILE, a run keeps its raw recordings, so that they can be analysed again with no
// stack. The file is for work on Heckler itself, and no release promises to read it.
import { appendFileSync, writeFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { Disguise } from '../../wire/redaction/disguise';
import type { Config } from '../config/schema';
import { redactorFor, withoutSecretVariables } from '../config/secrets';
import type { Plan } from '../model/plan';
import type { Lessons, Recording } from '../model/recording';
import { writing } from './files';

/** One line of a tape. Recordings are numbered from 0, in the order of their lines. */
export type TapeEntry =
  | { type: 'config'; config: Config }
  | { type: 'recording'; recording: Recording; plan: Plan; testName?: string }
  /** A test was learned from these recordings. A later entry for the same test replaces it. */
  | { type: 'learning'; recordings: number[]; lessons: Lessons };

const tapes = new WeakMap<Config, Tape>();

/** The command's tape, if one was asked for. */
export function tapeOf(config: Config): Tape | undefined {
  const file = process.env.HECKLER_TAPE;
  if (file && !tapes.has(config)) tapes.set(config, new Tape(file, config));
  return tapes.get(config);
}

class Tape {
  private readonly disguise: Disguise;
  private readonly numbers = new WeakMap<Recording, number>();
  private count = 0;

  constructor(
    private readonly file: string,
    config: Config,
  ) {
    this.disguise = new Disguise(redactorFor(config));
    writing(file, () => writeFileSync(file, '', { mode: 0o600 }));
    const local = withoutSecretVariables(config.local);
    this.add({ type: 'config', config: { ...config, local } });
  }

  addRecording(recording: Recording, plan: Plan, { test }: Lessons): void {
    this.numbers.set(recording, this.count++);
    this.add({ type: 'recording', recording, plan, testName: test?.name });
  }

  addLearning(recordings: Recording[], lessons: Lessons): void {
    for (const recording of recordings)
      if (!this.numbers.has(recording)) this.addRecording(recording, [], lessons);
    const numbers = recordings.map((recording) => this.numbers.get(recording) as number);
    this.add({ type: 'learning', recordings: numbers, lessons });
  }

  /** Each line is compressed alone, so a run that is killed leaves a tape that can be read. */
  private add(entry: TapeEntry): void {
    const line = JSON.stringify(entry, (key, value) => this.storable(key, value));
    writing(this.file, () => appendFileSync(this.file, gzipSync(`${line}\n`, { level: 1 })));
  }

  private storable(key: string, value: unknown): unknown {
    if (typeof value === 'string') return this.disguise.text(value);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    if (value instanceof Set) return { $set: [...value] };
    if (value instanceof Map) return { $map: [...value] };
    const fields = Object.entries(value).map(([name, inner]: [string, unknown]) => [
      this.disguise.text(name),
      key === 'exactReply' && name === 'body' ? this.disguise.base64(String(inner)) : inner,
    ]);
    return Object.fromEntries(fields);
  }
}

export function parseTapeLine(line: string): TapeEntry {
  return JSON.parse(line, (_, value: { $set?: []; $map?: [] } | null) =>
    value?.$set ? new Set(value.$set) : value?.$map ? new Map(value.$map) : value,
  ) as TapeEntry;
}
