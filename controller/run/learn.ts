import { HecklerError } from '../../wire/errors';
import type { Finished } from '../execution/execution';
import { interpret, rawOutcome, type Reference, replyTables } from '../execution/interpret';
import type { Context } from '../execution/start-stack';
import type { Lessons, Recording, Worker } from '../execution/worker';
import { identify } from '../identity/identify';
import { learnNaming } from '../identity/naming';
import type { Tables } from '../outcome/leaves';
import {
  normaliseOutcome,
  outcomeId,
  type RawOutcome,
  tablesOf,
  uncomparedIn,
} from '../outcome/outcome';
import { learnVolatility } from '../outcome/volatility';
import { SUGGEST_RESET } from './healthy-run';

export interface Established {
  reference: Reference;
  healthy: Finished;
  /** Sentences for the user. */
  notices: string[];
}

interface Sample {
  raw: RawOutcome;
  tables: Tables;
}

/** What two healthy runs teach. The second is the reference, since the first warmed the stack up. */
export function learn(
  runs: [Recording, Recording],
  lessons: Lessons,
  worker: Worker,
  { config }: Context,
  notices: string[],
): Established {
  const [first, second] = runs;
  const naming = learnNaming(first.records, second.records, config.templates);
  const reported = Object.keys(second.report.observations);
  const basis =
    reported.length + Object.keys(config.observations).length > 0 ? 'observations' : 'writes';
  const [before, after] = runs.map((recording) => {
    const identified = identify(recording.records, naming);
    const raw = rawOutcome(identified, recording, { basis, reported }, worker.redactor);
    return { raw, tables: { ...replyTables(identified), ...tablesOf(raw) } };
  }) as [Sample, Sample];
  if (basis === 'observations') refuseGrowth(before.raw, after.raw);

  const volatility = learnVolatility(before.tables, after.tables);
  const outcome = normaliseOutcome(after.raw, volatility);
  if (outcomeId(normaliseOutcome(before.raw, volatility)) !== outcomeId(outcome)) {
    notices.push(
      `Two healthy runs had different outcomes, so some questions may be about that and not about a fault. ${SUGGEST_RESET}`,
    );
  }
  if (!second.atRest) {
    notices.push(
      'Calls were still going on long after the healthy test, so every execution waits for them in vain. If they are background work, add them to `exclude`.',
    );
  }
  const uncompared = uncomparedIn(outcome);
  if (uncompared.length > 0) {
    notices.push(
      `These values changed between healthy runs, so what a fault does to them goes unseen: ${uncompared.join(', ')}.`,
    );
  }
  const reference: Reference = {
    ...lessons,
    comesToRest: second.atRest,
    healthyReply: second.report.seen?.reply,
    naming,
    volatility,
    basis,
    reported,
    customer: outcome.customer,
  };
  return { reference, healthy: interpret([], second, reference, worker.redactor), notices };
}

function refuseGrowth(before: RawOutcome, after: RawOutcome): void {
  for (const [name, records] of Object.entries(after.observations)) {
    const earlier = before.observations[name]?.length ?? 0;
    if (earlier === records.length) continue;
    const message = `"${name}" had ${earlier} records after one healthy run and ${records.length} after the next, so state leaks between runs.`;
    throw new HecklerError('leaked-state', message, SUGGEST_RESET);
  }
}
