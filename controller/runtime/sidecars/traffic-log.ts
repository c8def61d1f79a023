import { CALL_LIMIT } from '../../../wire/arming';
import type { Status } from '../../../wire/bus';
import type { CallRecord } from '../../../wire/call';
import { HecklerError } from '../../../wire/errors';
import { withRollbacks } from '../../analysis/interpret/rollbacks';
import type { Traffic } from '../../model/recording';

const overLimit = (service: string): string =>
  `${service} made more than ${CALL_LIMIT} calls, the most that one execution can hold.`;

export const tooManyCalls = (service: string): HecklerError =>
  new HecklerError(
    'too-many-calls',
    overLimit(service),
    'Run a smaller test, or leave some of its calls out with `exclude` in heckler.yaml.',
  );

/** The records that arrive during one execution, checked at its end against the sidecars' tallies. */
export class TrafficLog {
  private readonly bySidecar = new Map<string, CallRecord[]>();
  /** How many records each sidecar had sent when the test ended. */
  private readonly atTestEnd = new Map<string, number>();

  constructor(private readonly execution: string) {}

  add(sidecar: string, calls: CallRecord[]): void {
    const earlier = this.bySidecar.get(sidecar);
    if (earlier) earlier.push(...calls);
    else this.bySidecar.set(sidecar, calls);
  }

  get records(): CallRecord[] {
    return [...this.bySidecar.values()].flat();
  }

  markTestEnd(): void {
    for (const [sidecar, records] of this.bySidecar) this.atTestEnd.set(sidecar, records.length);
  }

  /** `statuses` are the sidecars' answers to being disarmed. */
  close(statuses: Status[]): Traffic {
    const tallies = statuses.flatMap(({ tally }) =>
      tally?.execution === this.execution ? tally : [],
    );
    const late = [...this.bySidecar].flatMap(([sidecar, records]) =>
      records.slice(this.atTestEnd.get(sidecar) ?? 0),
    );
    return {
      records: withRollbacks(this.records),
      outlivedTest: new Set(late.map(({ key }) => key)),
      sightings: tallies.flatMap(({ sightings }) => sightings),
      blindSpots: tallies.flatMap(({ blindSpots }) => blindSpots),
      secrets: tallies.flatMap(({ secrets }) => secrets),
      troubles: statuses.flatMap((status) => this.troublesOf(status)),
    };
  }

  private troublesOf({ sidecar, service, tally }: Status): string[] {
    if (tally?.execution !== this.execution)
      return [`The sidecar of ${service} lost the plan: it restarted, or could not reach the bus.`];

    const troubles: string[] = [];
    const received = this.bySidecar.get(sidecar)?.length ?? 0;
    if (tally.recorded !== received)
      troubles.push(`Some of the calls of ${service} were lost on the bus.`);
    if (tally.recorded + tally.dropped > CALL_LIMIT) troubles.push(overLimit(service));
    else if (tally.dropped > 0)
      troubles.push(`The sidecar of ${service} could not record some of its calls.`);
    return troubles;
  }
}
