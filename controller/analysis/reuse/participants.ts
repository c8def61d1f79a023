// Which services took part in an execution. Where that cannot be seen, a service is taken to have.
import type { CallShape } from '../../../wire/call';
import type { Execution } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Remembered } from '../../model/remembered';

/** Their callers meet only through what the callee does. */
export const REQUESTS: CallShape['protocol'][] = ['http', 'grpc', 'smtp'];

/** A replica is `web--2`, and unread traffic goes to `db:5432`. */
const serviceOf = (name: string): string => name.replace(/(--\d+)?(:\d+)?$/, '');

const endsOf = ({ from, to }: Pick<CallShape, 'from' | 'to'>): string[] =>
  [from, to].map(serviceOf);

export class Participants {
  /** They work in the background, or where no sidecar sees it, as a migration does. */
  private readonly always: string[];
  /** By store or broker. One user may change its tables, or take its messages, for all. */
  private readonly users: Map<string, string[]>;

  /** `executions` are all those of one search. */
  constructor(
    private readonly services: string[],
    executions: Execution[],
    { lessons }: Remembered,
  ) {
    const { idle = [], slowIdle = [] } = lessons.lateWork ?? {};
    const calls = executions.flatMap(({ calls, sightings }) => [...calls, ...sightings]);
    const seen = new Set(executions.flatMap(({ calls }) => calls).flatMap(endsOf));
    this.always = [
      ...services.filter((name) => !seen.has(name)),
      ...[...idle, ...slowIdle].flatMap(endsOf),
    ];
    const uses = [
      ...calls
        .filter(({ protocol }) => !REQUESTS.includes(protocol))
        .map((call) => ('delivery' in call ? endsOf(call).reverse() : endsOf(call))),
      ...executions.flatMap(({ blindSpots }) => blindSpots).map(endsOf),
    ] as [user: string, store: string][];
    this.users = new Map(
      [...groupBy(uses, ([, store]) => store)].map(([store, pairs]) => [
        store,
        [...new Set(pairs.map(([user]) => user))],
      ]),
    );
  }

  of({ services }: Execution): string[] {
    if (!services) return this.services;
    const direct = services.map(serviceOf);
    const sharing = direct.flatMap((store) => this.users.get(store) ?? []);
    const all = new Set([...direct, ...sharing, ...this.always]);
    return this.services.filter((name) => all.has(name));
  }
}
