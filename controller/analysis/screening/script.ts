// From the requests of two healthy runs of a test to a script that sends them again.
import type { CallRecord } from '../../../wire/call';
import type { TestExchange } from '../../../wire/test-exchange';
import { EXECUTION_HEADER } from '../../../wire/mark';
import { groupBy } from '../../model/group';
import { Binder, type Both, type Piece } from './bindings';
import {
  type NamedValues,
  headerOf,
  jsonOf,
  type RawReply,
  rawReplyOf,
  type RawRequest,
  rawRequestOf,
  replyFields,
  requestFields,
} from './fields';

export interface ScriptStep extends Pick<TestExchange, 'service' | 'port'> {
  request: RawRequest;
  isMarked: boolean;
  /** The fields whose values are not the same in every run. */
  bindings: Map<string, Piece[]>;
  /** The form of the healthy reply. */
  form: string;
  /** The test sent it again and again, this far apart and for this long, until its reply had that form, and these values. */
  poll?: { everyMs: number; forMs: number; until: [field: string, value: string][] };
}

/** `why` completes "the test cannot be replayed, because ...". */
export type Script = { steps: ScriptStep[] } | { why: string };

/** What a browser fetches to draw a page. */
const ASSETS = ['script', 'style', 'image', 'font', 'manifest'];

/** A request, with those just before it that were the very same. */
interface Sent extends TestExchange {
  repeats: TestExchange[];
}

/** Without what a browser fetched only to draw a page, unless that led to a call between services. */
export function withoutAssets(sent: TestExchange[], records: CallRecord[]): TestExchange[] {
  const parents = new Set(records.map(({ parentKey }) => parentKey));
  const withCalls = new Set(
    records.filter(({ key }) => parents.has(key)).map(({ operation }) => operation),
  );
  return sent.filter(
    (it) =>
      !ASSETS.includes(headerOf(it, 'sec-fetch-dest') ?? '') ||
      withCalls.has(`${it.method} ${it.target.split('?')[0]}`),
  );
}

/** The latest two runs with the same requests. A page may send one more as the test ends, or not. */
export function closestPair(runs: TestExchange[][]): TestExchange[][] {
  const alike = groupBy(runs.toReversed(), (run) => outline(withoutRepeats(inOrder(run))));
  const [second, first] = [...alike.values()].find(({ length }) => length > 1) ?? runs.toReversed();
  return first && second ? [first, second] : [];
}

const inOrder = (run: TestExchange[]): TestExchange[] =>
  run.toSorted((a, b) => a.startedAt - b.startedAt);

const outline = (run: Sent[]): string => run.map((it) => it.method + it.service + it.port).join();

export function scriptOf(runs: Both<TestExchange[]>): Script {
  const kept = runs.map(inOrder);
  const why = kept.map(obstacleIn).find(Boolean);
  if (why) return { why };
  const [first = [], second = []] = kept.map(withoutRepeats);
  if (outline(first) !== outline(second)) return { why: 'its requests differ from run to run' };

  const binder = new Binder();
  const steps: ScriptStep[] = [];
  for (const [index, latest] of second.entries()) {
    const step = stepOf([first[index] as Sent, latest], binder);
    if (!step) return { why: `it is unclear where a value in its request ${index + 1} comes from` };
    steps.push(step);
  }
  return { steps };
}

/** Equal for replies with the same status and, in JSON, the same fields. A test reads on from those. */
export function formOf({ status, body }: RawReply): string {
  const namesIn = (value: unknown, name: string): string[] =>
    typeof value === 'object' && value !== null
      ? Object.entries(value).flatMap(([key, inner]) =>
          namesIn(inner, `${name}.${/^\D+$/.test(key) ? key : '*'}`),
        )
      : [name];
  return [status, ...[...new Set(namesIn(jsonOf(body), ''))].sort()].join(' ');
}

function obstacleIn(run: TestExchange[]): string | undefined {
  if (run.length === 0) return 'it sends no request';
  if (run.some(({ protocol }) => protocol !== 'http')) return 'it sends more than HTTP requests';
  if (run.some(({ partial, reply }) => partial || !reply))
    return 'it sends or gets a stream or a long body, or leaves a request unanswered';
  // A replay that stops early would leave the record behind, perhaps where nothing restores it.
  if (run.some(({ method }) => method === 'DELETE')) return 'it may clean up after itself';
  const overlapsWrite = (it: TestExchange): boolean =>
    run.some(
      (other) =>
        other !== it && other.write && other.startedAt < it.endedAt && it.startedAt < other.endedAt,
    );
  return run.some(overlapsWrite) ? 'it sends a write and another request at once' : undefined;
}

function withoutRepeats(run: TestExchange[]): Sent[] {
  const sent: Sent[] = [];
  for (const it of run) {
    const last = sent.at(-1);
    const keyOf = ({ service, method, target, body }: TestExchange): string =>
      [service, method, target, body].join(' ');
    const isRepeat = last !== undefined && !it.write && keyOf(last) === keyOf(it);
    if (isRepeat) sent.pop();
    sent.push({ ...it, repeats: isRepeat ? [...last.repeats, last] : [] });
  }
  return sent;
}

function stepOf(both: Both<Sent>, binder: Binder): ScriptStep | undefined {
  const [earlier, request] = both.map(rawRequestOf) as Both<RawRequest>;
  const before = requestFields(earlier);
  // The boundary between the parts of an upload is no value, and the latest will always do.
  const [stale, boundary] = [earlier, request].map(boundaryOf);
  if (stale && boundary)
    for (const [name, value] of before) before.set(name, value.replaceAll(stale, boundary));
  const bindings = new Map<string, Piece[]>();
  for (const [name, value] of requestFields(request)) {
    const other = before.get(name) ?? value;
    if (other === value) continue;
    const pieces = binder.piecesOf([other, value]);
    if (!pieces) return undefined;
    bindings.set(name, pieces);
  }
  const replies = both.map(rawReplyOf) as Both<RawReply>;
  const fields = replies.map(replyFields) as Both<NamedValues>;
  binder.addReply(fields);

  const [, { service, port }] = both;
  const isMarked = headerOf(request, EXECUTION_HEADER) !== undefined;
  const poll = both.flatMap((it) => pollOf(it, fields) ?? []).sort((a, b) => b.forMs - a.forMs)[0];
  return { service, port, request, isMarked, bindings, form: formOf(replies[1]), poll };
}

const boundaryOf = (request: RawRequest): string | undefined =>
  /^multipart\/.*\bboundary="?([^";]+)/i.exec(headerOf(request, 'content-type') ?? '')?.[1];

function pollOf({ repeats, startedAt }: Sent, [one, other]: Both<NamedValues>): ScriptStep['poll'] {
  const [first, last] = [repeats[0], repeats.at(-1)];
  if (!first || !last) return undefined;
  const early = replyFields(rawReplyOf(last));
  const until = [...one].filter(
    ([name, value]) => /^body/.test(name) && other.get(name) === value && early.get(name) !== value,
  );
  return { everyMs: startedAt - last.endedAt, forMs: startedAt - first.startedAt, until };
}
