import { CALL_LIMIT } from '../../wire/arming';
import type { Tally } from '../../wire/bus';
import {
  type CallRecord,
  type CallShape,
  CAPTURE_LIMIT,
  type Sighting,
  type SightingReason,
} from '../../wire/call';

const BATCH_SIZE = 32;
const BATCH_WAIT_MS = 20;
const MOST_SIGHTINGS = 1000;
/** Keeps one busy route with ids in its paths from crowding out the others. */
const MOST_SIGHTINGS_A_ROUTE = 200;

/** What one execution has to tell the controller: records in batches, and sightings at the end. */
export class Ledger {
  private batch: CallRecord[] = [];
  private timer: NodeJS.Timeout | undefined;
  private reserved = 0;
  private recorded = 0;
  private readonly sightings = new Map<string, Sighting>();
  private readonly sightingsByRoute = new Map<string, number>();

  constructor(
    private readonly send: (calls: CallRecord[]) => void,
    private readonly overflow: () => void,
  ) {}

  /** Counts a new call, and says whether there is room to record it. */
  reserve(): boolean {
    if (++this.reserved === CALL_LIMIT + 1) this.overflow();
    return this.reserved <= CALL_LIMIT;
  }

  record(call: CallRecord): void {
    const long = (call.exactReply?.body.length ?? 0) > CAPTURE_LIMIT;
    if (this.batch.push(call) >= BATCH_SIZE || long) this.flush();
    else this.timer ??= setTimeout(() => this.flush(), BATCH_WAIT_MS);
  }

  sight(shape: CallShape, reason: SightingReason, outside: boolean, isAmid?: boolean): void {
    const route = `${reason} ${shape.from} ${shape.to} ${shape.protocol}`;
    const key = `${route} ${shape.operation}`;
    const known = this.sightings.get(key);
    const amid = isAmid === undefined ? undefined : (known?.amid ?? 0) + Number(isAmid);
    if (known) return void Object.assign(known, { count: known.count + 1, amid });
    const onRoute = this.sightingsByRoute.get(route) ?? 0;
    if (this.sightings.size >= MOST_SIGHTINGS || onRoute >= MOST_SIGHTINGS_A_ROUTE) return;
    this.sightingsByRoute.set(route, onRoute + 1);
    this.sightings.set(key, { ...shape, reason, count: 1, amid, ...(outside && { outside }) });
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.batch.length === 0) return;
    const calls = this.batch;
    this.batch = [];
    this.recorded += calls.length;
    this.send(calls);
  }

  close(): Pick<Tally, 'recorded' | 'dropped' | 'sightings'> {
    this.flush();
    return {
      recorded: this.recorded,
      dropped: this.reserved - this.recorded,
      sightings: [...this.sightings.values()],
    };
  }
}
