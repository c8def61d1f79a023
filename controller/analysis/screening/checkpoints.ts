// A request that fails and changes nothing leaves the app as it was just before that request. The next
// plan for the same request can begin there, and its recording is joined to what came before.
import { entryKeyOf } from '../../../wire/late-work';
import type { Recording } from '../../model/recording';

/** The recording without its last entry request, if that request had the fault and left no trace. */
export function beforeFailedRequest(recording: Recording): Recording | undefined {
  const { records, stateChanges = [], storesRead = [] } = recording;
  const entries = records.filter(({ parentKey }) => parentKey === null);
  const failed = entries.sort((a, b) => a.startedAt - b.startedAt).at(-1);
  if (!failed || !isUneventful(recording)) return undefined;
  const isOwn = ({ key }: { key: string }): boolean => entryKeyOf(key) === failed.key;
  const own = records.filter((call) => isOwn(call) && call !== failed);
  const leftTrace =
    stateChanges.some(({ entryKey }) => entryKey === failed.key || entryKey === null) ||
    own.some(
      ({ write, to, endedAt }) => (write && !storesRead.includes(to)) || endedAt > failed.endedAt,
    );
  if (leftTrace || !own.some(({ fault }) => fault)) return undefined;
  const { trail } = recording;
  return {
    ...recording,
    records: records.filter((call) => !isOwn(call)),
    trail: trail && { ...trail, leads: trail.leads.filter((lead) => !isOwn(lead)) },
  };
}

/**
 * An observation does not say which request changed it. And a host outside the stack is played back by
 * a call's place in the whole test, which a later start would shift.
 */
function isUneventful(recording: Recording): boolean {
  const { troubles, crashes, blindSpots, pendingWork = [], sightings, records } = recording;
  return (
    recording.atRest &&
    Object.keys(recording.declared).length === 0 &&
    troubles.length + crashes.length + blindSpots.length + pendingWork.length === 0 &&
    sightings.every(({ reason }) => reason === 'noise' || reason === 'unmarked') &&
    !records.some(({ outside }) => outside)
  );
}

/** As if `rest` had followed `earlier` in one run of the test. */
export function joined(earlier: Recording, rest: Recording): Recording {
  const [before, after] = [earlier.trail, rest.trail];
  return {
    ...rest,
    records: [...earlier.records, ...rest.records],
    sightings: [
      ...earlier.sightings.filter(({ reason }) => reason === 'unmarked'),
      ...rest.sightings,
    ],
    stateChanges: rest.stateChanges && [...(earlier.stateChanges ?? []), ...rest.stateChanges],
    trail: before &&
      after && {
        ...after,
        leads: [...before.leads, ...after.leads],
        lateCalls: [...before.lateCalls, ...after.lateCalls],
      },
    period: { from: earlier.period.from, to: rest.period.to },
  };
}
