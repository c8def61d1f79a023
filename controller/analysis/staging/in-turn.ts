// Judges a race against the same two requests, sent one after the other.
import type { Difference, Harm, RequestDifference } from '../../model/difference';
import { canonical } from '../../model/fingerprint';
import type { Recording } from '../../model/recording';
import type { Reference } from '../interpret/reference';
import { type DifferenceBaseline, rawDifference } from '../outcome/finding/baseline';
import { chooseSamples } from '../outcome/finding/samples';
import type { History } from '../outcome/history/history';
import { harmOf } from '../outcome/outcome-id';
import type { Runs } from './holds';
import { asFarAs, type Pair, upToPair } from './pair';

/** A difference stands once this many runs in turn lack it, or more if they vary among themselves. */
const FEWEST_IN_TURN = 3;
const MOST_IN_TURN = 5;

const SAME_IN_TURN = 'the two requests end the same when one is sent after the other';
const LOSER_REFUSED = 'one of the two requests was refused, and left nothing behind';

export interface Judgement {
  history: History;
  difference: Difference;
  /** How the test ended is no evidence. */
  excusesTest?: boolean;
}

export class InTurn {
  private readonly pairs: Pair[] = [];
  private readonly histories: History[] = [];

  /** `run` sends the two requests in turn, and gives nothing if that run was spoilt. */
  constructor(
    private readonly reference: Reference,
    private readonly run: () => Runs<Pair | undefined>,
  ) {}

  get baseline(): DifferenceBaseline {
    const { baseline } = this.reference;
    if (this.histories.length === 0) return baseline;
    return { ...baseline, samples: chooseSamples(this.histories).histories };
  }

  /** Undefined if the requests could not be run in turn. */
  *judge(race: Pair): Runs<Judgement | undefined> {
    const lone = loneWinnerOf(race);
    const wasRefused = lone && lone.loser.got !== 'server-error' && lone.loser.status !== undefined;
    if (lone && (wasRefused || lone.loser.got === 'success') && race.recording.test?.code === 0)
      return excused(lone, race, LOSER_REFUSED);

    let judgement = this.histories.length > 0 ? this.compare(race) : undefined;
    while (!judgement || (harmOf(judgement.difference) && this.wantsMore())) {
      const pair = yield* this.run();
      if (!pair) return undefined;
      this.pairs.push(pair);
      this.histories.push(pair.history(pair.given));
      judgement = this.compare(race);
      if (lone) break;
    }
    if (!harmOf(judgement.difference)) return excused(judgement, race, SAME_IN_TURN);
    if (!lone) return judgement;

    const excusesTest = judgement.excusesTest || lone.loser.got === 'success';
    const isRefusedInTurn = this.pairs.every(({ spare }) => spare.reply?.class !== 'success');
    if (wasRefused || isRefusedInTurn || lone.loser.got === 'success')
      return excused({ ...lone, excusesTest }, race, LOSER_REFUSED);
    return { ...lone, excusesTest, difference: { ...lone.difference, requests: [lone.loser] } };
  }

  /** Without the traffic that went unread or unanswered in turn as well. */
  withoutUsual(recording: Recording): Recording {
    const outside = this.pairs.flatMap((pair) => pair.recording.blindSpots);
    const usual = new Set(outside.filter((spot) => spot.outside).map(({ reason }) => reason));
    const blindSpots = recording.blindSpots.filter(({ reason }) => !usual.has(reason));
    return { ...recording, blindSpots };
  }

  private wantsMore(): boolean {
    const { length } = this.histories;
    return (
      length < FEWEST_IN_TURN || (length < MOST_IN_TURN && chooseSamples(this.histories).wantsMore)
    );
  }

  /** Either request may have come out as the first, whichever reply the test got. */
  private compare(race: Pair): Judgement {
    const { baseline } = this;
    const sample = baseline.samples.at(-1) as History;
    const against = (whole: History): Judgement => {
      const crashed = whole.crashed.filter((service) => !sample.crashed.includes(service));
      const history = { ...whole, crashed };
      const difference = { ...rawDifference(baseline, history), unreported: undefined };
      return { history, difference };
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

/** One request did just what it does alone, and the other failed and left nothing. */
function loneWinnerOf(race: Pair): (Judgement & { loser: RequestDifference }) | undefined {
  const { history, difference } = race.alone(race.given);
  if ((harmOf(difference) ?? 'internal-only') !== 'internal-only') return undefined;
  const loser = race.alone(race.spare).difference.requests.find(({ failed }) => failed);
  if (!loser || loser.got === 'waiting') return undefined;
  return {
    history,
    // A refused request may well leave a line in a log.
    difference: { ...difference, internal: undefined, unexplained: undefined },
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

const OWN_HARMS: (Harm | undefined)[] = [undefined, 'doubled', 'unknown'];

/** Whatever else differs, the two requests ended as neither order of them does. */
export function asRace(difference: Difference): Difference {
  const [only, other] = difference.requests;
  if (only?.harm === 'clean-failure' && !other && canonical(only.effects) === '[]')
    return difference;
  const requests = difference.requests.map((request) =>
    OWN_HARMS.includes(request.harm) ? request : { ...request, harm: 'race' as const },
  );
  return { ...difference, requests };
}
