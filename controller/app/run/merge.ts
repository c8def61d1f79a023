import { resolve } from 'node:path';
import { HecklerError } from '../../../wire/errors';
import { Coverage } from '../../analysis/judge/coverage';
import { worstRunOf } from '../../analysis/judge/differing-runs';
import { planRun } from '../../analysis/judge/judge';
import { canonical } from '../../model/fingerprint';
import { uniqueBy } from '../../model/group';
import type { Invocation } from '../../model/invocation';
import { HEALTHY } from '../../model/plan';
import type { RunResult } from '../../model/result/run';
import type { RunHeader } from '../../model/run-header';
import type { CommandScope, Context } from '../../runtime/context';
import { readDecisions } from '../../store/decisions';
import { readProjectAnswers } from '../../store/project-answers';
import { isRunFolder, runFolders, StoredRun } from '../../store/runs';
import { contextOf } from '../context';
import { publish, type Reporter } from './publish';
import { refuseStaleShards } from './stale-shards';

const UNEQUAL_FILES =
  'The shards had different uncommitted files, so they may not have tested the same code.';

/** Joins shards into one run of this project. Plans that no shard ran are pending. */
export function mergeShards(
  scope: CommandScope,
  { folders, invocation, report }: { folders: string[]; invocation: Invocation; report: Reporter },
): RunResult {
  const context = contextOf(scope, invocation);
  return publish(joinShards(context, folders), context, report);
}

function joinShards(context: Context, folders: string[]): StoredRun {
  const shards = folders.map((folder) => openShard(folder));
  const first = shards[0] as StoredRun;
  const bound = { ...first.header.bound, shard: undefined };
  const identity = ({ header }: StoredRun): string =>
    canonical([
      header.command,
      header.provenance.commit,
      header.subject,
      { ...header.bound, shard: header.bound.shard?.count },
    ]);
  const odd = shards.find((shard) => identity(shard) !== identity(first));
  if (odd) {
    const message = `${odd.folder} and ${first.folder} differ in their commit, their options or what the healthy test did.`;
    throw new HecklerError(
      'shards-differ',
      message,
      'Run every shard on the same revision with the same options.',
    );
  }

  refuseStaleShards(shards, context);
  const decisions = readDecisions(context.root);

  const headers = shards.map(({ header }) => header);
  const missing = missingShares(headers);
  const merged = StoredRun.create(
    context.root,
    {
      ...first.header,
      prunedByOldRules: undefined,
      remembered: undefined,
      since: joinedSince(headers),
      bound,
      error: undefined,
      digest: undefined,
      retained: uniqueBy(
        headers.flatMap(({ retained }) => retained),
        ({ id }) => id,
      ),
      audited: headers.flatMap(({ audited }) => audited),
      notices: [
        ...new Set(headers.flatMap(({ notices }) => notices)),
        ...missing.map((share) => `Shard ${share} is missing.`),
        ...(mayDiffer(headers) ? [UNEQUAL_FILES] : []),
      ],
    },
    { execution: first.healthy, evidence: first.evidence(HEALTHY) },
    first.header.tests?.map(({ healthy }) => ({
      execution: healthy,
      evidence: first.evidence(healthy.id),
    })),
  );
  for (const shard of shards) merged.adopt(shard);
  const answers = readProjectAnswers(context.root);
  keepWorstRuns(
    merged,
    shards,
    new Coverage(decisions, merged.healthy, merged.header.tests, answers),
  );
  // A missing shard may have held retained cases, which no other shard knows of.
  const complete =
    missing.length === 0 && planRun(merged.header, merged.executions).pending.length === 0;
  merged.end({ state: complete ? 'finished' : 'stopped' });
  return merged;
}

/** A plan may be a retained case of one shard, and in the search of another. */
function keepWorstRuns(merged: StoredRun, shards: StoredRun[], coverage: Coverage): void {
  for (const [id, execution] of merged.executions) {
    const repeats = shards.flatMap((shard) => {
      const again = shard.executions.get(id);
      const isRepeat = again && again !== execution && again.plan.length > 0;
      return isRepeat ? { execution: again, evidence: shard.evidence(id) } : [];
    });
    if (repeats.length === 0) continue;
    const worst = worstRunOf({ execution, evidence: merged.evidence(id), repeats }, coverage);
    if (worst.execution !== execution) merged.add(worst);
  }
}

/** Each shard has a baseline of its own. */
function joinedSince(headers: RunHeader[]): RunHeader['since'] {
  const all = headers.flatMap(({ since }) => since ?? []);
  if (!all[0] || all.length < headers.length) return undefined;
  return { ...all[0], problems: all.flatMap(({ problems }) => problems) };
}

function missingShares(headers: RunHeader[]): string[] {
  const count = headers[0]?.bound.shard?.count ?? 1;
  const present = new Set(headers.map(({ bound }) => bound.shard?.index ?? 1));
  return Array.from({ length: count }, (_, index) => index + 1)
    .filter((share) => !present.has(share))
    .map((share) => `${share}/${count}`);
}

/** Only a notice, because what git does not track may be no more than a shard's output. */
function mayDiffer(headers: RunHeader[]): boolean {
  const isKnown = ({ provenance, revisions }: RunHeader): boolean =>
    provenance.commit === null ? revisions !== undefined : !provenance.dirty;
  return !headers.every(isKnown) && new Set(headers.map(({ source }) => source)).size > 1;
}

/** A folder from `--out`, or a project whose last run is meant. */
function openShard(folder: string): StoredRun {
  const path = isRunFolder(folder) ? resolve(folder) : runFolders(folder)[0];
  if (!path)
    throw new HecklerError(
      'no-run',
      `${folder} holds no run.`,
      'Give the folders that `heckler run --shard I/N --out FOLDER` wrote.',
    );
  const shard = StoredRun.open(path);
  shard.verify();
  return shard;
}
