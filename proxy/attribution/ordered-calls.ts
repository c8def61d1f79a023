// The calls by which one sidecar forces an order: the second request of a race, and a call that is held.
// `Ordering` says when each may go on.
import type { Arming, Target } from '../../wire/arming';
import type { Notice } from '../../wire/bus';
import type { Attribution } from '../../wire/call';
import type { Interference } from '../../wire/faults/definition';
import type { TestRequest } from '../../wire/test-exchange';
import type { OpenCall } from '../recording/tap';
import { type CallScope, type CallTerms, TrackedCall } from '../recording/tracked-call';
import { captureOf, testRequestOf } from '../recording/transcriber';
import type { Arrival } from './attributor';
import type { Cause } from './cause';
import type { Causes } from './causes';
import type { Ordering } from './ordering';
import type { OwnCalls } from './own-calls';
import type { Parent } from './targets';

export class OrderedCalls {
  constructor(
    private readonly arming: Arming,
    private readonly scope: CallScope,
    private readonly causes: Causes,
    private readonly ownCalls: OwnCalls,
    private readonly ordering: Ordering,
    private readonly notify: (notice: Notice) => void,
  ) {}

  /** Resolves to null if no second request is to be sent after all. */
  async beginSecond(
    call: Arrival,
    first: Parent,
    attribution: Attribution,
    sendFirst: () => Promise<unknown>,
  ): Promise<OpenCall | null> {
    const timing = this.targetOf(first)?.second ?? 'at-once';
    const isOther = this.arming.otherCustomer;
    const other = isOther ? await this.askForOther(call) : undefined;
    if ((isOther && !other) || !(await this.ordering.isSecondDue(timing, sendFirst))) return null;
    const second = other ? { ...call, capture: captureOf(other) } : call;
    const { terms, self } = this.ownCalls.begin(second, first, attribution);
    terms.work.push(this.causes.enter(self, second).deliveries);
    if (terms.record) terms.record.opening.second = true;
    const ended: CallTerms['ended'] = (report) => {
      terms.ended?.(report);
      this.ordering.tell('second-ended');
    };
    return new TrackedCall(this.scope, { ...terms, ended, other });
  }

  /** How a call waits, if the plan holds it. */
  waitingOf(self: Parent, cause: Cause, planned?: Interference): CallTerms['waiting'] {
    const hold = this.targetOf(self)?.hold;
    if (!hold) return undefined;
    const ms = this.scope.holdLimitMs;
    const interference: Interference =
      hold.at === 'reply' || !planned
        ? { deliveries: 1, answer: { type: 'late', ms } }
        : { ...planned, acknowledges: hold.at === 'sent' };
    const over = async (call: TrackedCall): Promise<void> => {
      cause.givesWay = true;
      await this.ordering.hold(call, hold);
      cause.givesWay = false;
    };
    return { interference, over };
  }

  private askForOther({ head, capture }: Arrival): Promise<TestRequest | undefined> {
    const request = testRequestOf(head, capture);
    this.notify({ type: 'first-request', execution: this.arming.execution, request });
    return this.ordering.awaitOtherRequest();
  }

  private targetOf({ target }: Parent): Target | undefined {
    return target === undefined ? undefined : this.arming.targets.find(({ id }) => id === target);
  }
}
