// Finds, in a healthy run, the work that came after a call only by luck.
import type { CallRecord } from '../../../wire/call';
import { contentOf } from '../../../wire/content';
import { traitsOf } from '../../../wire/protocols';
import type { Passing } from '../../model/call';
import { isIdKey, looksFresh } from '../identity/fresh';
import type { Identified } from '../identity/identify';
import { RecordTree } from '../identity/record-tree';
import { writtenBy } from './touches';

/** No caller waits so long that work which comes later than this could pass its call. */
const LATEST_MS = 5000;

/** `ord-17`, `A1` */
const CODE = /^[a-z]+[_-]?\d+$/i;

interface Chance {
  held: CallRecord;
  at: Passing['at'];
  by: CallRecord;
}

/** By the id of each call that other work can pass. */
export function passingIn(calls: Identified[]): Map<string, Passing> {
  const records = calls.map(({ record }) => record);
  const ids = new Map(calls.map(({ record, name }) => [record, name.id]));
  const scene = new Scene(records);
  const chances = [...scene.earlyJobs(), ...scene.swaps(), ...scene.earlyCallbacks()];
  const passing = new Map<string, Passing>();
  for (const { held, at, by } of chances) {
    if (by.startedAt - held.startedAt > LATEST_MS) continue;
    const known = passing.get(ids.get(held) as string) ?? { at, calls: [] };
    if (known.at === at) known.calls.push(ids.get(by) as string);
    passing.set(ids.get(held) as string, known);
  }
  return passing;
}

class Scene {
  private readonly tree: RecordTree;

  /** `records` are in the order that they started. */
  constructor(private readonly records: CallRecord[]) {
    this.tree = new RecordTree(records);
  }

  /** A job is queued, and only then does its sender commit, or write what the job may need. */
  earlyJobs(): Chance[] {
    return this.records.flatMap((delivery) => {
      const queueing = delivery.delivery ? this.tree.call(delivery.parentKey) : undefined;
      if (!queueing?.enqueues) return [];
      const held = this.childrenOf(queueing.parentKey).find(
        (call) => call.startedAt > queueing.startedAt && !call.enqueues && isLasting(call),
      );
      // A job in a table of the same transaction is there only once that commits.
      const isTogether =
        held?.transaction !== undefined && held.transaction === queueing.transaction;
      return held && !isTogether ? { held, at: 'request', by: delivery } : [];
    });
  }

  /** A provider calls back about a call whose reply its caller may not have dealt with yet. */
  earlyCallbacks(): Chance[] {
    return this.records.flatMap((callback) => {
      const held = callback.callback ? this.tree.call(callback.parentKey) : undefined;
      if (!held?.parentKey || held.delivery || held.reply === null) return [];
      // Only the first, since a later one may follow on from something that the test does next.
      const isFirst = this.childrenOf(held.key).find((it) => it.callback) === callback;
      const hasMoreToDo = this.tree.lineOf(held).some(({ from }) => from === callback.to);
      return isFirst && hasMoreToDo ? { held, at: 'reply', by: callback } : [];
    });
  }

  /** Two callbacks, or two deliveries, about one thing. */
  swaps(): Chance[] {
    const late = this.records.filter(
      (call) => call.callback ?? (call.delivery && !call.notification),
    );
    return late.flatMap((first, at): Chance | [] => {
      const by = late.slice(at + 1).find((second) => this.maySwap(first, second));
      if (!by) return [];
      if (first.callback) return { held: first, at: 'sent', by };
      // A queue keeps its order, so the second gets ahead only while a worker is busy with the first.
      const held = this.writesOf(first).find((own) =>
        this.writesOf(by).some((other) => writeAlike(own, other)),
      );
      return held ? { held, at: 'request', by } : [];
    });
  }

  private maySwap(first: CallRecord, second: CallRecord): boolean {
    if (first.to !== second.to || first.callback !== second.callback) return false;
    const line = this.tree.lineOf(second);
    if (line.includes(first)) return false;
    const [from = 0, to = 0] = [this.tree.lineOf(first), line].map((it) => it.at(-1)?.startedAt);
    // A test that reads in between may be waiting for the first, and would never set off the second.
    const looksBetween = this.records.some(
      ({ parentKey, write, startedAt }) =>
        !parentKey && !write && startedAt > from && startedAt <= to,
    );
    const ids = idsIn(first);
    const isOneThing =
      this.senderOf(first) === this.senderOf(second) ||
      idsIn(second).some((id) => ids.includes(id));
    return isOneThing && !looksBetween;
  }

  /** The key of the call whose work sent it. */
  private senderOf({ delivery, parentKey }: CallRecord): string | null {
    return (delivery && this.tree.call(parentKey)?.parentKey) || parentKey;
  }

  private writesOf({ key }: CallRecord): CallRecord[] {
    return this.childrenOf(key).filter(({ write, enqueues }) => write && !enqueues);
  }

  private childrenOf(key: string | null): CallRecord[] {
    return this.records.filter(({ parentKey }) => parentKey === key);
  }
}

/** A commit, or a statement that needs none. */
const isLasting = ({ protocol, write, transaction, endsTransaction }: CallRecord): boolean =>
  write &&
  traitsOf(protocol).statements !== undefined &&
  (transaction === undefined || endsTransaction === true);

function writeAlike(one: CallRecord, other: CallRecord): boolean {
  if (one.to !== other.to) return false;
  const names = writtenBy(other);
  return traitsOf(one.protocol).servesCustomers ?? writtenBy(one).some((it) => names.includes(it));
}

/** A small number is an id of one kind of thing only, which its field's name or its path gives. */
function idsIn(call: CallRecord): string[] {
  return Object.entries(contentOf(call)).flatMap(([field, value]) => {
    if (looksFresh(value)) return value;
    const name = field.replace(/^.*\./, '');
    const isId = field.startsWith('path.') ? /\d/.test(value) : isIdKey(name) || CODE.test(value);
    return isId ? `${field} ${value}` : [];
  });
}
