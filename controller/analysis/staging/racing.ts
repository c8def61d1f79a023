// Runs a plan that sends a request twice: once for each point at which the first is worth holding.
import { race } from '../../../wire/faults/race';
import type { Redactor } from '../../../wire/redaction';
import type { Call } from '../../model/call';
import type { Finished } from '../../model/execution';
import { groupBy } from '../../model/group';
import type { Fault, Plan, Staging } from '../../model/plan';
import type { Recording } from '../../model/recording';
import { shapeKey } from '../identity/name';
import type { CallTree } from '../identity/path';
import { finish, interpret, nameCalls } from '../interpret/interpret';
import type { Reference } from '../interpret/reference';
import { awaitedCalls, racePointsOf } from '../order/race-points';
import { type Contrasted, settle } from '../outcome/finding/baseline';
import { essenceOf, harmOf, outlineOf } from '../outcome/outcome-id';
import { callOf } from '../search/plan';
import { contestedPoints } from './contested';
import { holdForSecond, type Runs, runWithinPatience } from './holds';
import { asRace, InTurn, type Judgement, judgeRace } from './in-turn';
import { Pair } from './pair';

const NOT_IN_TURN =
  'The two requests could not be run one after the other, to compare the race with.';

const ANOTHER = { customer: 'another' };

export interface RacingMeans {
  reference: Reference;
  redactor: Redactor;
  /** Hold the first request at every point, also where the second changes nothing that it has read. */
  triesEveryPoint?: boolean;
  /** Whether another customer of the suite sends the request of this staged fault. */
  knowsOther(fault: Fault): boolean;
}

/** Who sends the second request, and the orders in which the two can take turns. */
interface Rival {
  other?: Staging['other'];
  /** Absent for a customer who meant to send one request, and so is held to the healthy outcome. */
  orders?: InTurn[];
}

/** One overlap of the two requests. */
interface Heat extends Judgement {
  pair: Pair;
  rival: Rival;
  staging: Staging;
}

export class Racing {
  private readonly entry?: Call;
  /** The latest run that cannot be judged. */
  private spoilt?: Recording;

  /** `fault` is the one in the plan that sends the second request. */
  constructor(
    private readonly plan: Plan,
    private readonly fault: Fault,
    private readonly healthy: CallTree,
    private readonly means: RacingMeans,
  ) {
    this.entry = healthy.get(callOf(fault).id);
  }

  *conclude(): Runs<Finished> {
    const isRace = this.fault.kind === race.name;
    const heats = yield* this.heats({ orders: isRace ? [this.inTurn('answered')] : undefined });
    // What stops one customer from asking twice need not stop two from taking the last seat.
    const other = heats.some(({ wasGuarded }) => wasGuarded) && this.otherCustomer();
    if (other && !heats.some(isHarmful)) heats.push(...(yield* this.heats(other)));

    const harmful = heats.filter(isHarmful);
    const [harmless] = heats;
    const { reference, redactor } = this.means;
    if (!harmless || (harmful.length === 0 && this.hasTrouble))
      return interpret(this.plan, this.spoilt as Recording, reference, redactor);
    if (harmful.length === 0) return this.finish(heats.find(isBlamed) ?? harmless);

    const runs: Finished[] = [];
    const alike = groupBy(harmful, ({ difference }) => outlineOf(essenceOf(difference)));
    for (const [heat, twin] of alike.values()) runs.push(...(yield* this.confirm(heat, twin)));
    return { ...(runs[0] as Finished), repeats: runs.slice(1) };
  }

  private get hasTrouble(): boolean {
    return (this.spoilt?.troubles.length ?? 0) > 0;
  }

  private inTurn(second: Staging['second'], other?: Staging['other']): InTurn {
    return new InTurn(this.means.reference, () => this.run({ second, other }));
  }

  private otherCustomer(): Rival | undefined {
    const { entry, fault } = this;
    if (!entry) return undefined;
    const alike = this.healthy.childrenOf(null).filter((it) => shapeKey(it) === shapeKey(entry));
    const other = { nth: alike.indexOf(entry) };
    if (!this.means.knowsOther({ ...fault, staging: { other } })) return undefined;
    return { other, orders: [this.inTurn('before', other), this.inTurn('answered', other)] };
  }

  private *heats(rival: Rival): Runs<Heat[]> {
    const { entry, healthy } = this;
    const awaited = entry ? awaitedCalls(entry, healthy).filter((it) => !it.unanswered) : [];
    const points = new Set(entry ? racePointsOf(entry, healthy) : []);
    // The app may check something that it keeps in memory, which shows as no read.
    if (points.size === 0 && awaited[0]) points.add(awaited[0]);
    const heats: Heat[] = [];
    for (const point of points) {
      if (this.hasTrouble) return heats;
      const hold = holdForSecond(entry as Call, point, healthy);
      const heat = yield* this.heat(rival, { second: 'held', hold });
      if (!heat) continue;
      heats.push(heat);
      if (heats.length === 1)
        for (const idle of yield* this.uncontested(points, rival)) points.delete(idle);
      if (!heat.pair.secondWaited) continue;
      // The first keeps its lock to the end of its transaction, so the second gets no further there.
      for (const later of restOfTransaction(point, awaited)) points.delete(later);
      // On a connection that they share, the two can only go in step, and must do so from the start.
      if (wasShutOut(heat.pair)) points.add(awaited.find(({ to }) => to === point.to) ?? point);
    }
    if (heats.length > 0 || this.hasTrouble) return heats;
    const together = yield* this.heat(rival, { second: 'at-once' });
    return together ? [together] : [];
  }

  private *uncontested(all: Set<Call>, { orders }: Rival): Runs<Call[]> {
    const { reference, triesEveryPoint } = this.means;
    if (!orders?.[0] || triesEveryPoint || all.size === 1) return [];
    const pair = yield* orders[0].example();
    if (!pair) return [];
    const { calls } = nameCalls(this.plan, pair.recording, reference.naming);
    const contested = contestedPoints([...all], calls, this.healthy.calls);
    return [...all].filter((point) => !contested.includes(point));
  }

  private *heat(rival: Rival, staging: Staging): Runs<Heat | undefined> {
    const { baseline } = this.means.reference;
    const pair = yield* this.run({ ...staging, other: rival.other });
    if (!pair) return undefined;
    const judgement = rival.orders
      ? yield* judgeRace(pair, rival.orders, baseline)
      : { ...pair.alone(pair.given), baseline };
    if (judgement) return { ...judgement, pair, rival, staging };
    this.spoilt = { ...pair.recording, troubles: [...(this.spoilt?.troubles ?? []), NOT_IN_TURN] };
  }

  private *run(staging: Staging): Runs<Pair | undefined> {
    const { plan, fault } = this;
    const recording = yield* runWithinPatience(
      plan.map((it) => (it === fault ? { ...fault, staging } : it)),
    );
    const isClean = recording.troubles.length === 0;
    const pair = isClean ? Pair.in(recording, plan, this.means.reference) : undefined;
    if (!pair) this.spoilt = recording;
    return pair;
  }

  /** A second run shows which of the values in the outcome are only fresh ids. */
  private *confirm(heat: Heat, twin?: Heat): Runs<Finished[]> {
    const again = twin ?? (yield* this.heat(heat.rival, heat.staging));
    if (!again) return [this.finish(heat)];
    const [one, other] = settle(heat.baseline, this.contrasted(heat), this.contrasted(again));
    return [this.finish({ ...heat, ...one }), this.finish({ ...again, ...other })];
  }

  private contrasted({ pair: { recording }, rival, history, difference }: Heat): Contrasted {
    // Twice the work may make a call that has no recorded answer, with or without a race.
    const inTurn = (rival.orders ?? []).flatMap(({ pairs }) => pairs);
    const usual = inTurn.flatMap((pair) => pair.recording.blindSpots).filter((it) => it.outside);
    const blindSpots = recording.blindSpots.filter(
      ({ to, reason }) => !usual.some((spot) => spot.to === to && spot.reason === reason),
    );
    // A control varies what the test saw of one request, which says nothing of two.
    const report = { ...recording.report, controls: [] };
    const shown = { ...recording, blindSpots, report };
    const run = nameCalls(this.plan, shown, this.means.reference.naming);
    const calls = run.calls.map(({ name, ...call }) => ({
      ...call,
      name: rival.other && call.record.second ? { ...name, discriminator: ANOTHER } : name,
      // Calls of the two are often alike, and a plan never has to find one of them again.
      indistinguishable: false,
    }));
    return { run: { ...run, calls }, history, difference };
  }

  private finish(heat: Heat): Finished {
    const { reference, redactor } = this.means;
    const requestCount = reference.baseline.samples.at(-1)?.requests.length ?? 1;
    const isAgainstTurns = heat.baseline !== reference.baseline;
    const difference = isAgainstTurns
      ? { ...asRace(heat.difference), requestCount }
      : heat.difference;
    const contrasted = this.contrasted({ ...heat, difference });
    const finished = finish(this.plan, contrasted, reference, redactor);
    const { test } = finished.execution;
    if (heat.excusesTest && test.result !== 'passed') test.excused = true;
    return finished;
  }
}

const isHarmful = ({ difference }: Heat): boolean => harmOf(difference) !== undefined;

/** The test fails, and would not if the requests took turns. */
const isBlamed = ({ pair, excusesTest }: Heat): boolean =>
  pair.recording.test?.code !== 0 && !excusesTest;

function restOfTransaction(point: Call, awaited: Call[]): Call[] {
  const later = awaited.slice(awaited.indexOf(point) + 1).filter(({ to }) => to === point.to);
  const end = later.findIndex(({ write, uncommitted }) => write && !uncommitted);
  return point.uncommitted ? later.slice(0, end < 0 ? undefined : end) : [];
}

/** The second request had no answer from the held call's dependency until the first went on. */
function wasShutOut({ recording: { records }, second, held }: Pair): boolean {
  return !records.some(
    ({ to, startedAt, endedAt }) =>
      to === held?.to && startedAt > second.startedAt && endedAt < held.endedAt,
  );
}
