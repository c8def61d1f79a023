// From what each test's healthy runs taught, what holds for a run of the whole suite.
import type { Redactor } from '../../../wire/redaction';
import { canonical } from '../../model/fingerprint';
import { uniqueBy } from '../../model/group';
import { NO_LATE_LESSONS } from '../../model/late-work';
import type { Lessons } from '../../model/recording';
import { withGapsOpen } from '../identity/patterns';

/** Fit to be stored. Where the tests disagree about the stack, the last one counts. */
export function suiteLessons(all: Lessons[], redactor: Redactor): Lessons {
  const { blockOutside = false, restoring, lateWork = NO_LATE_LESSONS } = all.at(-1) ?? {};
  const late = all.map((lessons) => lessons.lateWork ?? NO_LATE_LESSONS);
  const joined = <Item>(lists: (Item[] | undefined)[]): Item[] =>
    uniqueBy(
      lists.flatMap((list) => list ?? []),
      canonical,
    );
  const jobTables = late.toReversed().flatMap((lessons) => lessons.jobTables);
  const lessons: Lessons = {
    assumeMarked: all.some(({ assumeMarked }) => assumeMarked),
    keepsMarks: all.some(({ keepsMarks }) => keepsMarks),
    noise: joined(all.map(({ noise }) => noise)),
    blockOutside,
    warmUp: all.findLast(({ warmUp }) => warmUp !== undefined)?.warmUp,
    // A slower way of restoring is proved again, in case it is no longer needed.
    restoring: restoring?.method === 'in-place' ? restoring : undefined,
    lateWork: {
      ...lateWork,
      watchMs: lateWork.surveyedMs ?? 0,
      expected: [],
      jobTables: uniqueBy(jobTables, ({ table }) => table),
      slowIdle: lateWork.slowIdle && joined(late.map(({ slowIdle }) => slowIdle)),
      origins: joined(late.map(({ origins }) => origins)),
      parked: joined(late.map(({ parked }) => parked)),
      kept: joined(late.map(({ kept }) => kept)),
      shared: joined(late.map(({ shared }) => shared)),
    },
  };
  const stored = redactor.names(lessons) as Lessons;
  return { ...stored, noise: withGapsOpen(stored.noise) };
}
