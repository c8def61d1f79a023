// Decides which healthy runs an execution is compared with, and when there are enough of them.
import { groupBy } from '../../../model/group';
import { isIdKey } from '../../identity/fresh';
import type { Snapshot } from '../snapshot/snapshot';
import { ValueComparison } from '../values/compare';
import { distance, isNumeral } from './counters';
import { differ } from './differ';

const MOST_HEALTHY_RUNS = 8;
const MOST_NAMED = 8;

export interface Samples {
  snapshots: Snapshot[];
  /** One more healthy run would probably teach something. */
  wantsMore: boolean;
}

export function chooseSamples(all: Snapshot[]): Samples {
  const [first, ...later] = all;
  // The first run may only have been filling a cache, which would loosen every comparison.
  const wasWarmUp = first !== undefined && later.length >= 2 && !fits(later, first);
  const snapshots = wasWarmUp ? later : all;
  return { snapshots, wantsMore: all.length < MOST_HEALTHY_RUNS && !areEnough(snapshots) };
}

const fits = (samples: Snapshot[], snapshot: Snapshot): boolean =>
  differ(samples, snapshot).requests.length === 0;

/** What comparing the last healthy run with all of them meets. */
function survey(snapshots: Snapshot[]): ValueComparison {
  const last = snapshots.at(-1) as Snapshot;
  const values = new ValueComparison(last.period);
  differ(snapshots, last, values);
  return values;
}

function areEnough(snapshots: Snapshot[]): boolean {
  const last = snapshots.at(-1) as Snapshot;
  const earlier = snapshots.slice(0, -1);
  const { varying, doubtfulLists } = survey(snapshots);
  const doubtful = varying.filter(({ gap }) => !gap.shape.certain);
  const hasDoubtfulText = doubtful.some(({ gap }) => gap.shape.kind !== 'number');
  const needed = hasDoubtfulText || doubtfulLists.length > 0 ? 4 : doubtful.length > 0 ? 3 : 2;
  if (snapshots.length < needed) return false;
  // The proof is that the earlier runs foretell the last. One run alone foretells no fresh id.
  const onlyIdsVary = earlier.length === 1 && varying.length > 0 && haveOneForm(snapshots);
  return onlyIdsVary || fits(earlier, last);
}

/** Whether two runs differ in nothing but texts and numbers. */
function haveOneForm([first, second]: Snapshot[]): boolean {
  if (!first || !second) return false;
  return differ([first], second).requests.every(
    ({ status, reply, effects, unexpected }) =>
      status === undefined &&
      !unexpected &&
      effects.every(({ type }) => type === 'changed') &&
      [...reply, ...effects.flatMap(({ changes = [] }) => changes)].every(
        ({ type, value, usual }) =>
          type === 'changed' && typeof value === typeof usual && typeof value !== 'boolean',
      ),
  );
}

/** A number that moves by equal steps is a serial number, or a balance that is compared by its steps. */
function isSteady(samples: string[]): boolean {
  if (samples.length < 3 || !samples.every(isNumeral)) return false;
  const steps = samples.slice(1).map((later, run) => distance(samples[run] ?? later, later));
  return new Set(steps).size === 1;
}

/** Sentences about whatever the healthy runs leave only partly compared. */
export function looseEnds(snapshots: Snapshot[]): string[] {
  const { varying } = survey(snapshots);
  const placesOf = (kind: string): string[] => [
    ...new Set(
      varying
        .filter(({ gap, position }) => gap.shape.kind === kind && !isIdKey(position.key))
        .filter(({ gap }) => !isSteady(gap.samples))
        .map(({ position: { table = 'reply', path } }) => `${table} ${path}`.trim()),
    ),
  ];
  const counted = snapshots.map(({ effects }) => groupBy(effects, ({ name }) => name));
  const uneven = [...new Set(counted.flatMap((effects) => [...effects.keys()]))].filter(
    (name) => new Set(counted.map((effects) => effects.get(name)?.length)).size > 1,
  );
  const say = (places: string[], sentence: string): string[] => {
    const more = places.length > MOST_NAMED ? ` and ${places.length - MOST_NAMED} more` : '';
    return places.length > 0
      ? [`${sentence}: ${places.slice(0, MOST_NAMED).join(', ')}${more}.`]
      : [];
  };
  return [
    ...say(
      placesOf('number'),
      'These numbers changed between healthy runs, so any other number passes for them',
    ),
    ...say(
      placesOf('text'),
      'These texts changed freely between healthy runs, so any other words pass for those that did',
    ),
    ...say(
      uneven,
      'Some healthy runs had more of these effects than others, so one of them may go missing unseen',
    ),
  ];
}
