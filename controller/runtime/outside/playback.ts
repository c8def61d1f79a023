import { type OutsideReply, type OutsideRequest, RECORDED_HEADER } from '../../../wire/outside';
import { Bindings } from './bindings';
import { freshValues, isAnotherId, type ReadRequest } from './matching';
import { keyOf, overlap, type SentRequest, type TestScope } from './outside-log';

const IDEMPOTENCY_HEADER = /idempoten|^paypal-request-id$/i;

const isRead = ({ name }: SentRequest): boolean => /^(GET|HEAD) /.test(name);

export interface PlaybackTerms {
  scope?: TestScope;
  /** What has no answer may still be sent. */
  isDue: boolean;
  faulted: boolean;
  /** A request of the test is sent twice, and its second gets the answers that its first does. */
  isPair?: boolean;
}

/** The recorded answers that one execution gets, or one stack while no test is running. */
export class Playback {
  private readonly used = new Set<SentRequest>();
  /** Reads that a write has followed. Asked again, the provider might well answer otherwise. */
  private readonly outdated = new Set<SentRequest>();
  /** Those whose callers left without a reply. A retry of one must not reach the provider again. */
  private readonly givenUp = new Set<SentRequest>();
  private readonly bindings = new Bindings();
  private readonly byKey = new Map<string, OutsideReply>();

  constructor(
    private readonly sent: SentRequest[],
    /** Ids stay as they are in a run whose other requests may reach the real host. */
    private readonly renewsIds: boolean,
  ) {}

  noteSent(request: SentRequest): void {
    this.used.add(request);
  }

  noteGivenUp(request: SentRequest): void {
    this.givenUp.add(request);
  }

  /** The recorded request that is most like this one. */
  find({ outline, values }: ReadRequest, terms: PlaybackTerms): SentRequest | undefined {
    const { scope, isDue, faulted, isPair } = terms;
    const isRetried = (each: SentRequest): boolean =>
      this.givenUp.has(each) && freshValues(each.values, values).length === 0;
    const ranked = this.sent
      .filter(
        (each) =>
          each.outline === outline && (!isDue || this.isSpare(each, scope) || isRetried(each)),
      )
      .map((each) => ({
        each,
        fresh: freshValues(each.values, values).filter((it) => !this.bindings.explains(it)),
      }))
      // A healthy run asks what its test always asks, so it shows which values vary.
      .filter(
        ({ each, fresh }) =>
          !faulted || fresh.every((it) => each.varying.has(it.place) || isAnotherId(it)),
      )
      .map(({ each, fresh }, at) => ({
        each,
        fresh,
        rank: [
          fresh.filter((it) => !isAnotherId(it)).length,
          // A retry gets the answer that its own test had, and not another test's.
          Number(faulted && !each.usedBy.has(keyOf(scope))),
          fresh.length,
          // A poll gets its answers in their order, and then the last one again.
          ...(this.used.has(each) ? [1, -at] : [0, at]),
        ],
      }))
      .sort((a, b) => a.rank.map((it, at) => it - (b.rank[at] ?? 0)).find(Boolean) ?? 0);
    const [best] = ranked;
    if (!best) return undefined;
    if (faulted && !isPair && this.outdated.has(best.each)) return undefined;
    this.used.add(best.each);
    this.givenUp.delete(best.each);
    if (!isRead(best.each)) {
      for (const earlier of this.used)
        if (earlier.to === best.each.to && isRead(earlier)) this.outdated.add(earlier);
    }
    if (!faulted) for (const { place } of best.fresh) best.each.varying.add(place);
    return best.each;
  }

  answer(
    request: OutsideRequest,
    { outline, values }: ReadRequest,
    found: SentRequest,
    reply: OutsideReply,
  ): OutsideReply {
    // A provider that takes such a key answers its repeat as it answered the first.
    const key = request.headers.find(([name]) => IDEMPOTENCY_HEADER.test(name))?.[1];
    const repeated = key && this.byKey.get(outline + key);
    if (repeated) return repeated;
    if (this.renewsIds && request.method === 'POST' && reply.status < 400) {
      const earlier = this.sent.slice(0, this.sent.indexOf(found) + 1);
      this.bindings.renewId(reply, (id) =>
        earlier.some((it) => [...it.values.values()].includes(id)),
      );
    }
    const bound = this.bindings.apply(reply, found.values, values);
    bound.headers.push([RECORDED_HEADER, 'true']);
    if (key) this.byKey.set(outline + key, bound);
    return bound;
  }

  /** An earlier attempt at the same tests sent it, and this run has yet to ask for it. */
  private isSpare(request: SentRequest, scope?: TestScope): boolean {
    if (this.used.has(request)) return false;
    return !scope || (request.scope !== undefined && overlap(request.scope, scope));
  }
}
