import { HecklerError } from '../../../wire/errors';
import { Redactor } from '../../../wire/redaction';
import type { Tables } from '../../model/outcome';
import type { Lessons, Recording } from '../../model/recording';
import { identify } from '../identity/identify';
import { learnNaming } from '../identity/naming';
import {
  normaliseOutcome,
  type RawOutcome,
  tablesOf,
  uncomparedIn,
} from '../outcome/format-1/outcome';
import { learnVolatility } from '../outcome/format-1/volatility';
import { outcomeId } from '../outcome/outcome-id';
import { SUGGEST_RESET } from '../wording/advice';
import { interpret, rawOutcome, replyTables } from './interpret';
import type { Established, Reference } from './reference';

interface Sample {
  raw: RawOutcome;
  tables: Tables;
}

/** What two healthy runs teach. The second is the reference, since the first warmed the stack up. */
export function learn(
  runs: [Recording, Recording],
  lessons: Lessons,
  redactor: Redactor,
  config: { templates: string[]; observations: Record<string, unknown> },
  notices: string[],
): Established {
  const [first, second] = runs;
  const naming = learnNaming(first.records, second.records, config.templates);
  const reported = Object.keys(second.report.observations);
  const basis =
    reported.length + Object.keys(config.observations).length > 0 ? 'observations' : 'writes';
  const [before, after] = runs.map((recording) => {
    const identified = identify(recording.records, naming);
    const raw = rawOutcome(identified, recording, { basis, reported }, redactor);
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
  return { reference, healthy: interpret([], second, reference, redactor), notices };
}

function refuseGrowth(before: RawOutcome, after: RawOutcome): void {
  for (const [name, records] of Object.entries(after.observations)) {
    const earlier = before.observations[name]?.length ?? 0;
    if (earlier === records.length) continue;
    const message = `"${name}" had ${earlier} records after one healthy run and ${records.length} after the next, so state leaks between runs.`;
    throw new HecklerError('leaked-state', message, SUGGEST_RESET);
  }
}
