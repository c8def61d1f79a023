import type { Arming } from '../../wire/arming';
import type { Attribution, CallShape } from '../../wire/call';
import { type Mark, parseMark } from '../../wire/mark';
import type { CallHead } from '../recording/tap';
import type { CallConnection } from '../recording/tracked-call';
import type { CallRoute } from '../transport/route';
import type { Attributed, Causes } from './causes';
import type { Begun } from './clue-writer';
import type { LateWork, Placement, Unmarked } from './late-work';
import { anyOf } from './patterns';
import type { Parent } from './targets';

/** A call that is about to begin. */
export interface Arrival extends Begun {
  route: CallRoute;
}

/** What an inbound request is to the execution. */
export type Standing =
  | { kind: 'entry'; attribution: Attribution }
  | { kind: 'onward'; call: Parent }
  | { kind: 'unmarked' | 'noise' };

/** Weighs the evidence of whose work a call is. */
export class Attributor {
  private readonly isExcluded: (shape: CallShape) => boolean;
  private readonly isNoise: (shape: CallShape) => boolean;
  private readonly isShared: (shape: CallShape) => boolean;
  /** Where the latest call on each connection belonged, if to this execution. */
  private readonly latestOn = new WeakMap<CallConnection, Attributed | Unmarked>();

  constructor(
    private readonly arming: Arming,
    private readonly causes: Causes,
    private readonly late: LateWork,
  ) {
    const [noise, included] = [anyOf(arming.noise), anyOf(arming.include)];
    this.isNoise = (shape) => noise(shape) && !included(shape);
    this.isShared = anyOf(arming.shared ?? []);
    this.isExcluded = anyOf(arming.exclude);
  }

  standingOf(route: CallRoute, head: CallHead, shape: CallShape): Standing {
    if (this.isExcluded(shape)) return { kind: 'noise' };
    const mark = this.currentMark(head);
    if (mark?.key !== undefined) {
      return { kind: 'onward', call: { key: mark.key, target: mark.target } };
    }
    if (mark) return { kind: 'entry', attribution: 'header' };
    if (this.isNoise(shape)) return { kind: 'noise' };
    const assumed = route.stranger && this.arming.assumeMarked;
    return assumed ? { kind: 'entry', attribution: 'assumed' } : { kind: 'unmarked' };
  }

  /** For an outbound call or a delivery. */
  place(call: Arrival): Placement {
    const { head, connection } = call;
    const found = this.attribute(call);
    if (typeof found === 'string' || head.endsTransaction) this.latestOn.delete(connection);
    else this.latestOn.set(connection, found);
    return found;
  }

  /** Whether a call that looks like noise came just when a marked request might have made it. */
  mayBeOwn({ head, shape }: Arrival): boolean {
    if (head.delivery || head.chore || head.endsTransaction || this.isExcluded(shape)) return false;
    return this.causes.isAnyAtWork();
  }

  /** A mark left over from another execution is no mark. */
  currentMark(head: CallHead): Mark | null {
    const mark = head.mark === undefined ? null : parseMark(head.mark);
    return mark?.execution === this.arming.execution ? mark : null;
  }

  /** Best evidence first. */
  private attribute(call: Arrival): Placement {
    const { late, causes } = this;
    if (this.isExcluded(call.shape)) return 'noise';
    if (call.head.delivery) return late.placeDelivery(call, this.isNoise(call.shape));
    if (call.head.chore && !causes.hasRequestInFlight()) return 'noise';
    if (call.head.mark !== undefined) {
      const mark = this.currentMark(call.head);
      if (!mark) return 'unmarked';
      // A mark that the test signed came in unchanged, and so names no call.
      if (mark.key !== undefined)
        return this.causes.byHeader({ key: mark.key, target: mark.target });
    }
    return (
      // Every COMMIT looks the same, so one in a health check would make them all noise.
      (call.head.endsTransaction ? this.latestOn.get(call.connection) : undefined) ??
      this.causes.byTrace(call) ??
      (this.isNoise(call.shape) ? this.amongNoise(call) : this.infer(call))
    );
  }

  private amongNoise(call: Arrival): Placement {
    if (!this.isShared(call.shape) || !this.mayBeOwn(call)) return 'noise';
    const inferred = this.causes.byInference(call);
    return typeof inferred === 'string' ? 'noise' : inferred;
  }

  private infer(call: Arrival): Placement {
    const inferred = this.causes.byInference(call);
    return this.late.reconsider(call, inferred);
  }
}
