// What the healthy runs teach. The last is the reference, since the first warmed the stack up.
import { HecklerError } from '../../../wire/errors';
import type { Redactor } from '../../../wire/redaction';
import { SUGGEST_RESET } from '../../model/advice';
import type { Lessons, Recording } from '../../model/recording';
import { identify } from '../identity/identify';
import { learnNaming, type Naming } from '../identity/naming';
import { withOrderMarks } from '../order/marks';
import { chooseSamples, looseEnds } from '../outcome/finding/samples';
import { measureFirstUses } from '../outcome/history/first-use';
import { type NamedRun, observationsOf } from '../outcome/history/named-run';
import { historyOf, learnLens, type ReadingOptions } from '../outcome/history/take';
import { mergeRoles } from '../outcome/history/records';
import { interpret } from './interpret';
import { learnVolatility } from './replies';
import type { Established, Reference } from './reference';
import { exactNamesOf } from './secrets';

/** The part of the config that learning needs. */
export interface LearningOptions extends ReadingOptions {
  templates: string[];
}

type Learned = Pick<Reference, 'baseline' | 'volatility'> & { notices: string[] };

export function wantsAnotherRun(recordings: Recording[], options: LearningOptions): boolean {
  refuseGrowth(recordings);
  const runs = named(recordings, namingOf(recordings, options));
  const lens = learnLens(runs, options);
  return chooseSamples(runs.map((run) => historyOf(run, lens))).wantsMore;
}

export function learn(
  recordings: Recording[],
  lessons: Lessons,
  redactor: Redactor,
  options: LearningOptions,
  earlierNotices: string[],
): Established {
  refuseGrowth(recordings);
  const naming = namingOf(recordings, options);
  const runs = named(recordings, naming);
  const [, latest] = lastTwo(recordings);
  const isObserved =
    Object.keys({ ...latest.report.observations, ...options.observations }).length > 0;
  const { notices, ...learned } = learnDifferences(runs, options);
  if (!latest.atRest) {
    notices.push(
      'Calls were still going on long after the healthy test, so every execution waits for them in vain. If they are background work, add them to `exclude`.',
    );
  }
  const reference: Reference = {
    ...lessons,
    ...learned,
    comesToRest: latest.atRest,
    healthyReply: latest.report.seen?.reply,
    exactNames: exactNamesOf(runs, redactor),
    naming,
    basis: isObserved ? 'observations' : latest.storesRead?.length ? 'stores' : 'writes',
  };
  const healthy = interpret([], latest, reference, redactor);
  const { execution } = healthy;
  execution.calls = withOrderMarks(execution.calls, lastTwo(runs)[1].calls);
  reference.calls = execution.calls.map((call) => ({ ...call, hint: undefined }));
  return {
    reference,
    healthy,
    notices: [...earlierNotices, ...notices.map((notice) => redactor.text(notice))],
  };
}

/** Another machine's reference, completed by healthy runs on this stack. Undefined if they are too few. */
export function withOwnSamples(given: Reference, recordings: Recording[]): Reference | undefined {
  const { baseline, naming } = given;
  const reference = { ...given, healthyReply: recordings.at(-1)?.report.seen?.reply };
  const all = named(recordings, naming).map((run) => historyOf(run, baseline.lens));
  const { histories, wantsMore } = chooseSamples(all);
  return wantsMore ? undefined : { ...reference, baseline: { ...baseline, samples: histories } };
}

/** Records that a customer meets in one test of a suite are no internal ones in another. */
export function shareRoles(tests: Established[]): void {
  const lenses = tests.map(({ reference }) => reference.baseline.lens);
  const roles = mergeRoles([
    ...lenses.map((lens) => lens.roles),
    measureFirstUses(lenses.flatMap(({ rowUses }) => rowUses)),
  ]);
  for (const lens of lenses) lens.roles = roles;
}

function learnDifferences(runs: NamedRun[], options: LearningOptions): Learned {
  const lens = learnLens(runs, options);
  const { histories: samples } = chooseSamples(runs.map((run) => historyOf(run, lens)));
  const [before, after] = lastTwo(runs);
  return {
    baseline: { lens, samples },
    volatility: learnVolatility(before.calls, after.calls),
    notices: looseEnds(samples),
  };
}

const lastTwo = <Item>(items: Item[]): [Item, Item] => items.slice(-2) as [Item, Item];

function namingOf(recordings: Recording[], { templates }: LearningOptions): Naming {
  const [before, after] = lastTwo(recordings);
  return learnNaming(before.records, after.records, templates);
}

const named = (recordings: Recording[], naming: Naming): NamedRun[] =>
  recordings.map((recording) => ({ recording, calls: identify(recording.records, naming) }));

function refuseGrowth(recordings: Recording[]): void {
  const [before, after] = lastTwo(recordings.map(observationsOf));
  for (const [name, records] of Object.entries(after)) {
    const earlier = before[name]?.length ?? 0;
    if (earlier === records.length) continue;
    const message = `"${name}" had ${earlier} records after one healthy run and ${records.length} after the next, so state leaks between runs.`;
    throw new HecklerError('leaked-state', message, SUGGEST_RESET);
  }
}
