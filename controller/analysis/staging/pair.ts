// Two requests that overlap are judged as one piece of work with two replies. Which of them made a
// call is often a guess, and the verdict must not rest on it.
import type { CallRecord } from '../../../wire/call';
import type { RequestDifference } from '../../model/difference';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import { nameCalls } from '../interpret/interpret';
import type { Reference } from '../interpret/reference';
import { contrast, type Contrasted } from '../outcome/finding/baseline';
import type { History, SeenRequest } from '../outcome/history/history';
import type { NamedRun } from '../outcome/history/named-run';
import { REMOVED } from '../outcome/history/observed-effects';
import { historyOf } from '../outcome/history/take';

/** A recording in which a second request was sent. */
export class Pair {
  /** The request whose reply the test got, and the other one. */
  readonly given: CallRecord;
  readonly spare: CallRecord;

  private constructor(
    readonly recording: Recording,
    readonly first: CallRecord,
    readonly second: CallRecord,
    private readonly plan: Plan,
    private readonly reference: Reference,
  ) {
    [this.given, this.spare] = first.gotSecondReply ? [second, first] : [first, second];
  }

  static in(recording: Recording, plan: Plan, reference: Reference): Pair | undefined {
    const second = recording.records.find((call) => call.second);
    const first = recording.records.find(({ key }) => key === second?.parentKey);
    return first && second && new Pair(recording, first, second, plan, reference);
  }

  /** The second had not ended when the held call went on. */
  get secondWaited(): boolean {
    return this.second.endedAt > (this.held?.endedAt ?? Infinity);
  }

  get held(): CallRecord | undefined {
    return this.recording.records.find((call) => call.held);
  }

  /** How a request failed, if it did and would not have alone. */
  failureOf(answered: CallRecord): RequestDifference | undefined {
    const { history, difference } = this.alone(answered);
    const own = history.requests.find(({ faulted }) => faulted);
    return difference.requests.find(({ failed, request }) => failed && request === own?.name);
  }

  /** Against the healthy runs, as if one request had done all the work and given this one's reply. */
  alone(answered: CallRecord): Contrasted {
    return contrast(this.reference.baseline, this.asOne(answered));
  }

  /** With both replies, and with the work of both as that of the request that `leads`. */
  history(leads: CallRecord): History {
    const follows = leads === this.first ? this.second : this.first;
    const [history, other] = [leads, follows].map((answered) =>
      historyOf(this.asOne(answered), this.reference.baseline.lens),
    ) as [History, History];
    const at = history.requests.findIndex(({ faulted }) => faulted);
    const { key, attempt, ...rest } = other.requests[at] as SeenRequest;
    const again = { ...rest, key: `${key} again`, attempt: `${attempt} again`, unread: undefined };
    return { ...history, requests: history.requests.toSpliced(at + 1, 0, again) };
  }

  private asOne({ reply, exactReply }: CallRecord): NamedRun {
    const { first, second, recording } = this;
    const ending = reply ? first.ending : 'reset';
    const records = recording.records.flatMap((call): CallRecord | [] => {
      if (call === second) return [];
      if (call === first) return { ...first, reply, exactReply, ending };
      return call.parentKey === second.key ? { ...call, parentKey: first.key } : call;
    });
    return nameCalls(this.plan, { ...recording, records }, this.reference.naming);
  }
}

/** A test that meets two requests' work may stop anywhere, so only what both runs got to is compared. */
export function asFarAs(history: History, { requests, observed }: History): History {
  const keys = new Set(requests.map(({ key }) => key));
  const isObserved = (name: string): boolean => observed.includes(name.replace(REMOVED, ''));
  return {
    ...history,
    requests: history.requests.filter(({ key }) => keys.has(key)),
    effects: history.effects.filter(
      ({ request, source, name }) =>
        (request === undefined || keys.has(request)) &&
        (source !== 'observation' || isObserved(name)),
    ),
  };
}

/** Without the requests that followed the two. */
export function upToPair(history: History): History {
  const end = history.requests.findLastIndex(({ faulted }) => faulted) + 1;
  return asFarAs(history, { ...history, requests: history.requests.slice(0, end) });
}
