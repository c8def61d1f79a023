import { randomBytes } from 'node:crypto';
import type { Arming } from '../../wire/arming';
import type { Attribution, Message } from '../../wire/call';
import { contentOf } from '../../wire/content';
import type { FaultKind } from '../../wire/faults';
import { formatMark } from '../../wire/mark';
import { now } from '../recording/clock';
import type { CallHead } from '../recording/tap';
import type { CallScope, CallTerms } from '../recording/tracked-call';
import type { WorkCounter } from '../recording/work-counter';
import { childKey } from './cause';
import type { Begun, ClueWriter } from './clue-writer';
import { Polls } from './polls';
import { type Match, type Parent, Targets } from './targets';

/** Gives their keys and terms to the calls that this sidecar records and may fault. */
export class OwnCalls {
  readonly targets: Targets;
  private readonly polls = new Polls();
  private readonly keyPrefix = randomBytes(4).toString('base64url');
  private keys = 0;

  constructor(
    private readonly arming: Arming,
    private readonly scope: CallScope,
    private readonly marked: WorkCounter,
    private readonly clueWriter: ClueWriter,
  ) {
    this.targets = new Targets(arming.targets, arming.holdLimitMs);
  }

  newKey(parentKey: string | null): string {
    return childKey(parentKey, this.keyPrefix + (++this.keys).toString(36));
  }

  begin(
    call: Begun,
    parent: Parent | null,
    attribution: Attribution,
  ): { terms: CallTerms; self: Parent } {
    const { evidence, ledger } = this.scope;
    const { head, capture, shape, connection } = call;
    const key = this.newKey(parent?.key ?? null);
    const query = head.query === undefined ? undefined : evidence.text(head.query);
    const request = (): Message => evidence.message(capture);
    const poll = parent === null && this.polls.isPoll(head, request);
    const { target, planned }: Match = poll
      ? {}
      : this.targets.match(shape, parent, () => contentOf({ ...shape, query, request: request() }));
    const opening = {
      key,
      parentKey: parent?.key ?? null,
      from: shape.from,
      to: shape.to,
      protocol: shape.protocol,
      operation: shape.operation,
      query,
      attribution,
      write: head.write,
      transaction: head.transaction,
      endsTransaction: head.endsTransaction || undefined,
      enqueues: head.enqueues,
      delivery: head.delivery,
      notification: head.notification,
      jobId: head.queueing?.once ? head.ties?.join() : undefined,
      streamed: head.streaming || undefined,
      startedAt: now(),
      target,
      poll: poll || undefined,
    };
    const landing = planned && canLand(planned.fault, head, parent === null) ? planned : undefined;
    const self = { key, target };
    const terms = {
      connection,
      work: [this.marked],
      mark: formatMark({ execution: this.arming.execution, key, target }),
      record: ledger.reserve() ? { opening, request: capture, exactQuery: head.query } : undefined,
      planned: landing,
      ended: this.clueWriter.follow({
        ...call,
        self,
        parentKey: opening.parentKey,
        marked: true,
        arrives: head.delivery === true || landing?.fault.interference.deliveries !== 0,
      }),
    };
    return { terms, self };
  }
}

function canLand(fault: FaultKind, head: CallHead, entry: boolean): boolean {
  const applies = fault.appliesToCall({ ...head, streamed: head.streaming });
  return applies && entry === (fault.definition.customer ?? false);
}
