// Reads and adds to what a series has learned of work that no caller waits for.
import type { CallShape } from '../../../wire/call';
import { patternsFor } from '../../analysis/identity/patterns';
import { type LateLessons, NO_LATE_LESSONS } from '../../model/late-work';
import type { HealthySeries } from './healthy-series';

export const lessonsOf = ({ lessons }: HealthySeries): LateLessons =>
  lessons.lateWork ?? NO_LATE_LESSONS;

export function teach(series: HealthySeries, more: Partial<LateLessons>): void {
  series.teach({ lateWork: { ...lessonsOf(series), ...more } });
}

export function addNoise(series: HealthySeries, calls: CallShape[]): void {
  series.teach({ noise: [...series.lessons.noise, ...patternsFor(calls)] });
}

/** Calls that the first idle watch was too short for. */
export function addPollers(series: HealthySeries, calls: CallShape[]): void {
  const shapes = calls.map(({ from, to, protocol, operation }) => ({
    from,
    to,
    protocol,
    operation,
  }));
  teach(series, { slowIdle: [...(lessonsOf(series).slowIdle ?? []), ...shapes] });
  addNoise(series, shapes);
  series.untried.ignore(shapes);
}

/** Watches the idle stack once more, and returns what it did that was not yet known. */
export async function watchForPollers(series: HealthySeries, ms: number): Promise<CallShape[]> {
  const { sightings } = await series.worker.watchIdle(ms, series.lessons);
  const unprompted = sightings.filter(({ reason }) => reason !== 'noise');
  addPollers(series, unprompted);
  return unprompted;
}
