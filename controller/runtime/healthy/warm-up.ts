// Some apps finish setting themselves up in whichever request comes first. Restoring would undo that, and
// every execution would repeat it. If a visit to `/` writes the same rows, the starting state is taken after one.
import { coldCalls } from '../../analysis/wording/untried';
import { restoresByItself } from '../../config/restoring';
import { canonical } from '../../model/fingerprint';
import type { Recording } from '../../model/recording';
import type { StateChange } from '../../model/state-change';
import type { TestSubstitute } from '../executor';
import { visitFrontPage } from '../state/front-page';
import type { HealthySeries } from './healthy-series';

/** Less set-up than this is cheap to repeat, and is then faulted like any other work. */
const FEWEST_ROWS = 8;

/** Returns `first` itself, unless the test had to be run again. Only a stack's first test can tell. */
export async function learnWarmUp(series: HealthySeries, first: Recording): Promise<Recording> {
  const { worker, context } = series;
  const [entry] = first.records
    .filter(({ parentKey }) => parentKey === null)
    .sort((a, b) => a.startedAt - b.startedAt);
  if (!entry || series.lessons.warmUp !== undefined) return first;
  series.teach({ warmUp: null });
  const written = (first.stateChanges ?? []).filter(({ entryKey }) => entryKey === entry.key);
  const mayWarm = entry.protocol === 'http' && restoresByItself(context.config);
  if (!mayWarm || written.length < FEWEST_ROWS) return first;

  const service = entry.to;
  const visit: TestSubstitute = {
    run: ({ signal }) => visitFrontPage(worker.stack, service, signal),
  };
  const terms = { ...series.lessons, assumeMarked: true, blockOutside: true };
  const trial = await worker.record([], terms, visit);
  const own = new Set(written.map(rowOf));
  const common = (trial.stateChanges ?? []).filter((change) => own.has(rowOf(change)));
  if (common.length < FEWEST_ROWS || !staysInStores(trial)) return first;

  const warm = await worker.record([], { ...series.lessons, warmUp: service });
  if (warm.test?.code !== 0) {
    await worker.restoreProof.coolDown();
    return first;
  }
  series.teach({ warmUp: service });
  const writes = trial.records.filter(({ write, parentKey }) => write && parentKey !== null);
  series.untried.add(...coldCalls(writes, new Set()));
  const text = `${service} sets itself up in its first request, so every execution starts after a visit to /.`;
  context.emit({ type: 'step', text });
  return series.runAgain();
}

const rowOf = ({ store, table, idField, before, after }: StateChange): string => {
  const row = after ?? before;
  return canonical([store, table, idField ? row?.[idField] : row]);
};

/** On later stacks the visit is made outside any execution, so it may do nothing that Heckler cannot undo. */
const staysInStores = ({ test, records, storesRead = [], blindSpots }: Recording): boolean =>
  test?.code === 0 &&
  blindSpots.length === 0 &&
  records.every(({ parentKey, to }) => parentKey === null || storesRead.includes(to));
