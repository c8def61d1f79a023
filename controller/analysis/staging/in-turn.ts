// Judges a race against the same two requests, sent one after the other.
import type { CallRecord } from '../../../wire/call';
import type { Difference, Harm, RequestDifference } from '../../model/difference';
import type { Reference } from '../interpret/reference';
import { type DifferenceBaseline, rawDifference } from '../outcome/finding/baseline';
import { chooseSamples } from '../outcome/finding/samples';
import type { History } from '../outcome/history/history';
import { harmOf } from '../outcome/outcome-id';
import type { Runs } from './holds';
import { asFarAs, type Pair, upToPair } from './pair';

/** A difference stands once this many runs in turn lack it, or more if it lies in values alone. */
const FEWEST_IN_TURN = 2;
const MOST_IN_TURN = 5;

const SAME_IN_TURN = 'the two requests end the same when one is sent after the other';
const LOSER_REFUSED = 'one of the two requests was refused, and left nothing behind';

/** Whatever else differs from both orders is a race. */
const OWN_HARMS: (Harm | undefined)[] = [undefined, 'doubled', 'unknown'];

export interface Judgement {
  history: History;
  difference: Difference;
  /** What `difference` is against. */
  baseline: DifferenceBaseline;
  /** How the test ended is no evidence. */
  excusesTest?: boolean;
  /** One of the two was refused, in the race or in turn. */
  wasGuarded?: boolean;
}

/** One order of the two requests, and the runs that have been made in it. */
export class InTurn {
  readonly pairs: Pair[] = [];
  private readonly histories: History[] = [];

  /** `run` sends the two requests in this order, and gives nothing if that run was spoilt. */
  constructor(
    private readonly reference: Reference,
    private readonly run: () => Runs<Pair | undefined>,
  ) {}

  /** One of the two requests fails in this order. */
  get refusesOne(): boolean {
    const [pair] = this.pairs;
    return pair !== undefined && [pair.spare, pair.given].some((it) => pair.failureOf(it));
  }

  /** Takes runs until one of them is like the race, or `most`. Undefined if one was spoilt. */
  *compare(race: Pair, most = MOST_IN_TURN): Runs<Judgement | undefined> {
    let judgement = this.pairs.length > 0 ? this.closest(race) : undefined;
    while (!judgement || (harmOf(judgement.difference) && this.wantsMore(judgement, most))) {
      if (!(yield* this.add())) return undefined;
      judgement = this.closest(race);
    }
    return judgement;
  }

  *example(): Runs<Pair | undefined> {
    return this.pairs[0] ?? (yield* this.add());
  }

  private *add(): Runs<Pair | undefined> {
    const pair = yield* this.run();
    if (!pair) return undefined;
    this.pairs.push(pair);
    this.histories.push(pair.history(pair.given));
    return pair;
  }

  private wantsMore({ difference }: Judgement, most: number): boolean {
    const { length } = this.histories;
    if (length >= most) return false;
    if (length < FEWEST_IN_TURN) return true;
    // More runs can show only that some value varies.
    const isOfValues = difference.requests.every(
      ({ status, effects }) => !status && effects.every(({ type }) => type === 'changed'),
    );
    return isOfValues && (length === FEWEST_IN_TURN || chooseSamples(this.histories).wantsMore);
  }

  /** Either request may have come out as the first, whichever reply the test got. */
  private closest(race: Pair): Judgement {
    const samples = chooseSamples(this.histories).histories;
    const baseline = { ...this.reference.baseline, samples };
    const sample = samples.at(-1) as History;
    const against = (whole: History): Judgement => {
      const crashed = whole.crashed.filter((service) => !sample.crashed.includes(service));
      const history = { ...whole, crashed };
      const difference = { ...rawDifference(baseline, history), unreported: undefined };
      return { history, difference, baseline };
    };
    const given = race.history(race.given);
    const excusesTest = this.pairs.some(({ recording }) => recording.test?.code !== 0);
    const straight = { ...against(asFarAs(given, sample)), excusesTest };
    if (!harmOf(straight.difference)) return straight;
    // The test then went on with the other's order or token, so its later requests cannot be compared.
    const swapped = against(upToPair(race.history(race.spare)));
    const isCloser = sizeOf(swapped) < sizeOf(against(upToPair(given)));
    return isCloser ? { ...swapped, excusesTest: true } : straight;
  }
}

/** `orders` has one order where the two requests are the same, and otherwise both. */
export function* judgeRace(
  race: Pair,
  orders: InTurn[],
  healthy: DifferenceBaseline,
): Runs<Judgement | undefined> {
  const lone = loneWinnerOf(race, orders.length > 1, healthy);
  const wasRefused = lone && ['client-error', 'success'].includes(lone.loser.got);
  if (wasRefused && (lone.excusesTest || race.recording.test?.code === 0))
    return excused(lone, race, LOSER_REFUSED);

  const judgements: Judgement[] = [];
  for (const order of orders) {
    const judgement = yield* order.compare(race, lone && 1);
    if (!judgement) return undefined;
    if (!harmOf(judgement.difference))
      return excused({ ...judgement, wasGuarded: order.refusesOne }, race, SAME_IN_TURN);
    judgements.push(judgement);
  }
  const excusesTest = judgements.some((it) => it.excusesTest);
  if (!lone) {
    const [closest] = judgements.sort((a, b) => sizeOf(a) - sizeOf(b)) as [Judgement];
    const refusedInTurn =
      orders.every(({ refusesOne }) => refusesOne) &&
      ![race.given, race.spare].some((it) => race.failureOf(it));
    const requests = closest.difference.requests.map((request, at) =>
      at === 0 && refusedInTurn ? { ...request, refusedInTurn } : request,
    );
    return { ...closest, excusesTest, difference: { ...closest.difference, requests } };
  }
  const winner = { ...lone, excusesTest: excusesTest || lone.excusesTest };
  // A unique index that the app does not expect to hit gives an error in place of the usual refusal.
  if (wasRefused || orders.some(({ refusesOne }) => refusesOne))
    return excused(winner, race, LOSER_REFUSED);
  return { ...winner, difference: { ...winner.difference, requests: [lone.loser] } };
}

/** One request did just what it does alone, and the other failed and left nothing. */
function loneWinnerOf(
  race: Pair,
  areTwoCustomers: boolean,
  baseline: DifferenceBaseline,
): (Judgement & { loser: RequestDifference }) | undefined {
  const [ofGiven, ofSpare] = [race.given, race.spare].map((it) => race.failureOf(it));
  const loser = ofGiven ?? ofSpare;
  if (!loser || (ofGiven && ofSpare) || loser.got === 'waiting') return undefined;
  const winner: CallRecord = ofGiven ? race.spare : race.given;
  const { history, difference } = race.alone(winner);
  const name = history.requests.find(({ faulted }) => faulted)?.name;
  // Another customer's records hold other values, so only their number can be compared.
  const differs = ({ request, effects }: RequestDifference): boolean =>
    areTwoCustomers || ofGiven
      ? request === name && effects.some(({ type }) => !areTwoCustomers || type !== 'changed')
      : true;
  if (difference.requests.some(differs) || difference.crashed || difference.stillQueued)
    return undefined;
  return {
    history,
    baseline,
    // A refused request may well leave a line in a log.
    difference: { ...difference, requests: [], internal: undefined, unexplained: undefined },
    excusesTest: ofGiven !== undefined,
    wasGuarded: true,
    loser: { ...loser, effects: [], harm: 'clean-failure' },
  };
}

function excused(judgement: Judgement, { first }: Pair, because: string): Judgement {
  const { excuses = [] } = judgement.difference;
  const excuse = { basis: 'measured', about: `the second ${first.operation}`, because } as const;
  return { ...judgement, difference: { ...judgement.difference, excuses: [...excuses, excuse] } };
}

const sizeOf = ({ difference: { requests } }: Judgement): number =>
  requests.reduce(
    (sum, { status, reply, effects }) => sum + Number(!!status) + reply.length + effects.length,
    0,
  );

export function asRace(difference: Difference): Difference {
  const requests = difference.requests.map((request) => ({
    ...request,
    raced: true,
    harm: OWN_HARMS.includes(request.harm) ? request.harm : ('race' as const),
  }));
  return { ...difference, requests };
}
