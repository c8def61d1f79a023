// Finds, among the requests of a suite's healthy runs, the same request from another customer.
import { EXECUTION_HEADER } from '../../../wire/mark';
import type { TestExchange } from '../../../wire/test-exchange';
import type { CallName } from '../../model/call';
import { fitsTemplate, grammarOf } from '../identity/template';
import {
  headerOf,
  type NamedValues,
  rawReplyOf,
  rawRequestOf,
  replyFields,
  requestFields,
} from '../screening/fields';

const CREDENTIAL =
  /^cookie\.|^header\.(authorization|x-.*(auth|token|session|key|user|customer|member|account))/;
const PERSON =
  /^(body|query)\..*(user|member|customer|account|buyer|guest|client|owner|holder|mail|login|name)[^.]*$/i;
/** These say nothing of who asks, and yet the other's request needs its own. */
const PER_SESSION = /csrf|nonce|idempot/i;
/** A shorter value is the same in every run, or turns up in others by chance. */
const SHORTEST_FRESH = 6;

export interface OtherCustomer {
  /** The fields in which their request differs. */
  fields: NamedValues;
  /** What they did beforehand, such as signing up, unless the test at hand does so itself. */
  setUp: TestExchange[];
  /** The healthy run of the test at hand, if it is the one that they were found in. */
  sameTest?: TestExchange[];
}

/** `entry` is the `nth` of its operation in `own`, from 0. Each run is in the order of its requests. */
export function otherCustomerOf(
  entry: CallName,
  nth: number,
  own: TestExchange[],
  others: TestExchange[][],
): OtherCustomer | undefined {
  const isAlike = ({ service, protocol, operation, partial }: TestExchange): boolean =>
    service === entry.to &&
    protocol === 'http' &&
    !partial &&
    fitsTemplate(grammarOf(protocol), entry.operation, operation);
  const marked = own.filter((it) => headerOf(it, EXECUTION_HEADER) !== undefined);
  const first = (marked.length > 0 ? marked : own).filter(isAlike)[nth];
  if (!first) return undefined;
  // Whoever asked earlier in the same test has had their turn.
  const later = own.slice(own.indexOf(first) + 1);
  for (const run of [later, ...others]) {
    for (const second of run.filter(isAlike)) {
      const fields = whoDiffers(first, second);
      if (fields.size === 0) continue;
      const before = run.slice(0, run.indexOf(second)).filter((it) => !isAlike(it));
      return { fields, setUp: doneBy(fields, before), sameTest: run === later ? own : undefined };
    }
  }
}

/** With no field that names a person, whatever differs in the body may. */
function whoDiffers(first: TestExchange, second: TestExchange): NamedValues {
  const own = requestFields(rawRequestOf(first));
  const differing = [...requestFields(rawRequestOf(second))].filter(
    ([name, value]) => (own.get(name) ?? value) !== value,
  );
  const perSession = differing.filter(([name]) => PER_SESSION.test(name));
  const rest = differing.filter((field) => !perSession.includes(field));
  const named = rest.filter(([name]) => namesWho(name));
  const who = named.length > 0 ? named : rest.filter(([name]) => name.startsWith('body.'));
  return new Map(who.length > 0 ? [...who, ...perSession] : []);
}

const namesWho = (field: string): boolean => CREDENTIAL.test(field) || PERSON.test(field);

/** The requests that carried or brought these values, and those that such a request rests on. */
function doneBy(fields: NamedValues, earlier: TestExchange[]): TestExchange[] {
  const lastWordOf = (value: string): string => value.split(' ').at(-1) as string;
  const wanted = new Set([...fields.values()].map(lastWordOf));
  const isWanted = (text: string): boolean =>
    [...wanted].some((it) => (it.length < SHORTEST_FRESH ? it === text : text.includes(it)));
  const needed = earlier.toReversed().filter((exchange) => {
    const sent = [...requestFields(rawRequestOf(exchange))].filter(([name]) => namesWho(name));
    const got = [...replyFields(rawReplyOf(exchange)).values()];
    const brings = got.some((text) => text.length >= SHORTEST_FRESH && isWanted(text));
    if (!(exchange.write && sent.some(([, value]) => isWanted(value))) && !brings) return false;
    for (const [, value] of sent) if (value !== '') wanted.add(lastWordOf(value));
    return true;
  });
  return needed.reverse();
}

/** What has taken the place of each token and id of a healthy run. */
export class Renewals {
  private readonly now = new Map<string, string>();

  /** From the fields of one message, as they were then and as they are now. */
  learn(then: NamedValues, now: NamedValues): void {
    for (const [name, was] of then) {
      const [before, after] = [was, now.get(name) ?? was].map((text) => text.split(/[^\w.%@-]+/));
      this.add(was, now.get(name));
      if (before?.length === after?.length) before?.forEach((it, at) => this.add(it, after?.[at]));
    }
  }

  of(value: string): string {
    return this.now.get(value) ?? value.replace(/[\w.%@-]+/g, (word) => this.now.get(word) ?? word);
  }

  private add(was: string, is = was): void {
    if (was !== is && was.length >= SHORTEST_FRESH) this.now.set(was, is);
  }
}
