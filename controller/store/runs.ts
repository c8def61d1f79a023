// A run is a folder: run.json, a journal with one execution on each line, and their evidence.
import { createHash, randomBytes } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { hostname } from 'node:os';
import { basename, join } from 'node:path';
import { codeOf, HecklerError } from '../../wire/errors';
import { isConclusive } from '../analysis/search/plan';
import { privateFolder } from '../config/folders';
import type { Evidence, Execution, Finished } from '../model/execution';
import { canonical } from '../model/fingerprint';
import { HEALTHY } from '../model/plan';
import type { RunHeader } from '../model/run-header';
import {
  appendWhole,
  damaged,
  ensurePrivateFolder,
  filesIn,
  NEWEST_FORMAT,
  parseStored,
  readStored,
  readText,
  shareFile,
  shown,
  storedJson,
  writeWhole,
  writing,
} from './files';
import { migrateExecutions } from './format-1/executions';

const RUNS_KEPT = 20;
const HEADER = 'run.json';
const JOURNAL = 'executions.jsonl';

type StoredHeader = RunHeader & { formatVersion: number };

export class StoredRun {
  private journal?: Map<string, Execution>;

  private constructor(
    readonly folder: string,
    public header: RunHeader,
    /** The header as its file has it, where that is of an earlier format. */
    private readonly original?: StoredHeader,
  ) {}

  static open(folder: string): StoredRun {
    const header = readStored<StoredHeader>(join(folder, HEADER), [
      'id',
      'state',
      'owner',
      'bound',
      'provenance',
      'retained',
      'audited',
      'notices',
    ]);
    if (header.formatVersion === NEWEST_FORMAT) return new StoredRun(folder, header);
    const migrated = { ...header, prunedByOldRules: header.state === 'finished' };
    if (header.formatVersion > 1) return new StoredRun(folder, migrated, header);
    const tests = header.tests?.map((test) => {
      const [healthy] = migrateExecutions([test.healthy]) as [Execution];
      return { ...test, healthy };
    });
    return new StoredRun(folder, { ...migrated, tests }, header);
  }

  static create(
    root: string,
    header: Omit<RunHeader, 'id' | 'owner' | 'state'>,
    healthy: Finished,
    testsHealthy: Finished[] = [],
  ): StoredRun {
    ensurePrivateFolder(root);
    discardOldRuns(root);
    const id = `${new Date().toISOString().replace(/[-:.]/g, '')}-${randomBytes(2).toString('hex')}`;
    const owner = { host: hostname(), pid: process.pid };
    const run = new StoredRun(privateFolder(root, 'runs', id), {
      ...header,
      id,
      owner,
      state: 'running',
    });
    run.journal = new Map();
    run.add(healthy);
    for (const { execution, evidence } of testsHealthy)
      writeWhole(run.evidenceFile(execution.id), storedJson(evidence));
    // Written last, because it is what makes the folder a run.
    run.update({});
    return run;
  }

  /** A run whose process has died is stopped, whatever it last wrote. */
  get state(): RunHeader['state'] {
    const { state, owner } = this.header;
    return state === 'running' && !isAlive(owner) ? 'stopped' : state;
  }

  get isFullSearch(): boolean {
    return this.header.command === 'run' && !this.header.narrowed;
  }

  get executions(): ReadonlyMap<string, Execution> {
    return (this.journal ??= readJournal(join(this.folder, JOURNAL), this.original));
  }

  get healthy(): Execution {
    const healthy = this.executions.get(HEALTHY);
    if (!healthy) throw damaged(join(this.folder, JOURNAL), 'it has no healthy execution');
    return healthy;
  }

  evidence(id: string): Evidence {
    return readStored<Evidence>(this.evidenceFile(id), [
      'calls',
      'observations',
      'testOutput',
      'logs',
    ]);
  }

  add({ execution, evidence }: Finished): void {
    writeWhole(this.evidenceFile(execution.id), storedJson(evidence));
    this.append(execution);
  }

  /** Adds an execution of another run, which this one does not have. */
  reuse(execution: Execution, from: StoredRun): void {
    const file = this.evidenceFile(execution.id);
    writing(file, () => shareFile(from.evidenceFile(execution.id), file));
    this.append(execution);
  }

  copyTo(folder: string): void {
    mkdirSync(join(folder, 'evidence'), { recursive: true });
    for (const name of [HEADER, JOURNAL]) copyFileSync(join(this.folder, name), join(folder, name));
    for (const file of filesIn(join(this.folder, 'evidence'), /\.json$/))
      shareFile(file, join(folder, 'evidence', basename(file)));
  }

  /** Takes over those executions of another run for which this one has nothing conclusive. */
  adopt(other: StoredRun): void {
    for (const execution of other.executions.values()) {
      const known = this.executions.get(execution.id);
      if (!(known && isConclusive(known)))
        this.add({ execution, evidence: other.evidence(execution.id) });
    }
  }

  /** Rewrites the evidence whose stored text `isDue` picks out. */
  reviseEvidence(isDue: (text: string) => boolean, revise: (evidence: Evidence) => Evidence): void {
    for (const id of this.executions.keys()) {
      const file = this.evidenceFile(id);
      if (isDue(readText(file))) writeWhole(file, storedJson(revise(this.evidence(id))));
    }
  }

  update(changes: Partial<RunHeader>): void {
    this.header = { ...this.header, ...changes };
    writeWhole(join(this.folder, HEADER), storedJson(this.header));
  }

  /** Records how the run ended, and seals it with its digest. */
  end(changes: Pick<RunHeader, 'state' | 'error' | 'revisions'>): void {
    this.header = { ...this.header, ...changes };
    this.update({ digest: this.computeDigest() });
  }

  /** Throws unless the run's files are as they were when it ended. */
  verify(): void {
    if (this.header.digest === undefined) {
      throw new HecklerError(
        'unsealed-run',
        `The run in ${shown(this.folder)} never ended, so it has no digest.`,
        'Run it again.',
      );
    }
    if (this.header.digest !== this.computeDigest()) {
      throw new HecklerError(
        'digest-mismatch',
        `The files in ${shown(this.folder)} have changed since the run ended.`,
        'Do not rely on it: run it again.',
      );
    }
  }

  /** Covers the provenance and every execution's files. */
  private computeDigest(): string {
    const hash = createHash('sha256').update(
      canonical({ ...(this.original ?? this.header), formatVersion: undefined, digest: undefined }),
    );
    for (const file of [
      join(this.folder, JOURNAL),
      ...filesIn(join(this.folder, 'evidence'), /\.json$/),
    ]) {
      hash.update(`\0${basename(file)}\0`).update(readFileSync(file));
    }
    return `sha256:${hash.digest('hex')}`;
  }

  private append(execution: Execution): void {
    const journal = join(this.folder, JOURNAL);
    writing(journal, () => appendWhole(journal, storedJson(execution)));
    this.journal?.set(execution.id, execution);
  }

  private evidenceFile(id: string): string {
    return join(this.folder, 'evidence', `${basename(id)}.json`);
  }
}

export const isRunFolder = (folder: string): boolean => existsSync(join(folder, HEADER));

/** Stricter, for a folder that may be anything. */
export const isCopiedRun = (folder: string): boolean =>
  existsSync(join(folder, JOURNAL)) && isRunFolder(folder);

/** Newest first. */
export function runFolders(root: string): string[] {
  return filesIn(privateFolder(root, 'runs'), /^\d{8}T/)
    .filter(isRunFolder)
    .reverse();
}

/** Newest first, and opened only as far as they are asked for. */
export function* storedRuns(root: string): Generator<StoredRun, undefined> {
  for (const folder of runFolders(root)) yield StoredRun.open(folder);
}

/** Newest first. A damaged or newer run is passed over, and left as it is. */
export function readableRuns(root: string): StoredRun[] {
  return runFolders(root).flatMap((folder) => {
    try {
      return StoredRun.open(folder);
    } catch {
      return [];
    }
  });
}

function readJournal(file: string, original?: StoredHeader): Map<string, Execution> {
  // What follows the last line break is an execution whose writing was cut short.
  const lines = readText(file).split('\n').slice(0, -1);
  const stored = lines.map((line) =>
    parseStored<Execution>(line, file, ['id', 'plan', 'test', 'calls', 'outcome', 'troubles']),
  );
  const testsHealthy = original?.tests?.map(({ healthy }) => healthy);
  const executions =
    original?.formatVersion === 1 ? migrateExecutions(stored, testsHealthy) : stored;
  return new Map(executions.map((execution) => [execution.id, execution]));
}

/** However many runs follow it, the last search stays, and so does the last full one. */
function discardOldRuns(root: string): void {
  const runs = readableRuns(root);
  const standing = [
    runs.find(({ header }) => header.command === 'run'),
    runs.find(({ isFullSearch }) => isFullSearch),
  ];
  const others = runs.filter((run) => !standing.includes(run));
  const room = RUNS_KEPT - 1 - (runs.length - others.length);
  for (const { folder, state } of others.slice(room)) {
    if (state !== 'running')
      writing(folder, () => rmSync(folder, { recursive: true, force: true }));
  }
}

function isAlive({ host, pid }: RunHeader['owner']): boolean {
  try {
    return host === hostname() && process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}
