// A request may make the very call that a poller makes. Such a call is noise by its shape, so an
// experiment finds it: if it is the request's own, it comes just as often in every run.
import type { CallShape } from '../../../wire/call';
import { ownerOf, suspectsIn } from '../../analysis/interpret/meetings';
import { polledCalls } from '../../analysis/wording/untried';
import type { Recording } from '../../model/recording';
import type { HealthySeries } from './healthy-series';
import { lessonsOf, teach } from './late-lessons';

/** A call that has become the request's own shows the calls beneath it, which may be noise too. */
const DEEPEST = 3;

/** Returns `latest` itself, unless the test had to be run again. */
export async function learnSharedCalls(
  series: HealthySeries,
  latest: Recording,
): Promise<Recording> {
  for (let depth = 0; depth < DEEPEST; depth++) {
    const { idle, slowIdle = [], shared: known = [] } = lessonsOf(series);
    const suspects = suspectsIn(latest, [...idle, ...slowIdle], known);
    if (suspects.length === 0) break;
    const share = (calls: CallShape[]): void => teach(series, { shared: [...known, ...calls] });
    share(suspects);
    const runs = [latest];
    do runs.push((latest = await series.runAgain()));
    while (suspects.some((call) => !ownerOf(call, runs)));
    const ownedBy = (owner: string): CallShape[] =>
      suspects.filter((call) => ownerOf(call, runs) === owner);
    const own = ownedBy('request');
    series.untried.add(...polledCalls(ownedBy('either')));
    share(own);
    series.untried.ignore(suspects.filter((call) => !own.includes(call)));
    if (own.length < suspects.length) latest = await series.runAgain();
    if (own.length === 0) break;
  }
  return latest;
}
