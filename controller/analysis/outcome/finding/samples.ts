// Decides which healthy runs an execution is compared with, and when there are enough of them.
import type { RequestDifference } from '../../../model/difference';
import { groupBy } from '../../../model/group';
import { isIdKey } from '../../identity/fresh';
import type { History } from '../history/history';
import { isOfQueue } from '../history/records';
import { ValueComparison } from '../values/compare';
import { distance, isNumeral } from '../values/counters';
import { differs, findingOf } from './finding';

const MOST_HEALTHY_RUNS = 8;
const MOST_NAMED = 8;

export interface Samples {
  histories: History[];
  /** One more healthy run would probably teach something. */
  wantsMore: boolean;
}

export function chooseSamples(all: History[]): Samples {
  const [first, ...later] = all;
  // The first run may only have been filling a cache, which would loosen every comparison.
  const wasWarmUp = first !== undefined && later.length >= 2 && !fits(later, first);
  const histories = wasWarmUp ? later : all;
  return { histories, wantsMore: all.length < MOST_HEALTHY_RUNS && !areEnough(histories) };
}

/** Internal records count too, so that their variation is learned and not asked about. */
function requestsDiffering(samples: History[], history: History): RequestDifference[] {
  const { requests, unexplained, internal } = findingOf(samples, history);
  if (!internal || !unexplained) return requests;
  return unexplained
    .map((request) => ({ ...request, effects: request.effects.filter((it) => !it.ofQueue) }))
    .filter(differs);
}

const fits = (samples: History[], history: History): boolean =>
  requestsDiffering(samples, history).length === 0;

/** What comparing the last healthy run with all of them meets. */
function survey(histories: History[]): ValueComparison {
  const last = histories.at(-1) as History;
  const values = new ValueComparison(last.period);
  findingOf(histories, last, { values });
  return values;
}

function areEnough(histories: History[]): boolean {
  const last = histories.at(-1) as History;
  const earlier = histories.slice(0, -1);
  const { varying, doubtfulLists } = survey(histories);
  const doubtful = varying.filter(({ gap }) => !gap.shape.certain);
  const hasDoubtfulText = doubtful.some(({ gap }) => gap.shape.kind !== 'number');
  // Three small numbers, such as durations, are now and then in step by chance.
  const mayBeInStep = doubtful.some(
    ({ gap, position }) =>
      !isIdKey(position.key) && isSteady(gap.samples) && gap.samples.every((it) => it.length < 3),
  );
  const needed =
    hasDoubtfulText || mayBeInStep || doubtfulLists.length > 0 ? 4 : doubtful.length > 0 ? 3 : 2;
  if (histories.length < needed) return false;
  // The proof is that the earlier runs foretell the last. One run alone foretells no fresh id.
  const onlyIdsVary = earlier.length === 1 && varying.length > 0 && haveOneForm(histories);
  return onlyIdsVary || fits(earlier, last);
}

/** Whether two runs differ in nothing but texts and numbers. */
function haveOneForm([first, second]: History[]): boolean {
  if (!first || !second) return false;
  return requestsDiffering([first], second).every(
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
export function looseEnds(histories: History[]): string[] {
  const { varying } = survey(histories);
  const placesOf = (kind: string): string[] => [
    ...new Set(
      varying
        .filter(({ gap, position }) => gap.shape.kind === kind && !isIdKey(position.key))
        .filter(({ gap }) => !isSteady(gap.samples))
        .map(({ position: { table = 'reply', path } }) => `${table} ${path}`.trim()),
    ),
  ];
  const counted = histories.map(({ effects, roles }) =>
    groupBy(
      effects.filter((effect) => !isOfQueue(effect, roles)),
      ({ name }) => name,
    ),
  );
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
