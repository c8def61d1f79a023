// Runs a plan that sends a request twice: once for each point at which the first is worth holding.
import type { Redactor } from '../../../wire/redaction';
import { race } from '../../../wire/faults/race';
import type { Call } from '../../model/call';
import type { Finished } from '../../model/execution';
import { uniqueBy } from '../../model/group';
import type { Fault, Plan, Staging } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { CallTree } from '../identity/path';
import { finish, interpret, nameCalls } from '../interpret/interpret';
import type { Reference } from '../interpret/reference';
import { awaitedCalls, racePointsOf } from '../order/race-points';
import { type Contrasted, settle } from '../outcome/finding/baseline';
import { essenceOf, harmOf, outlineOf } from '../outcome/outcome-id';
import { callOf } from '../search/plan';
import { holdForSecond, type Runs, runWithinPatience } from './holds';
import { asRace, InTurn, type Judgement } from './in-turn';
import { Pair } from './pair';

const NOT_IN_TURN =
  'The two requests could not be run one after the other, to compare the race with.';

/** One overlap of the two requests. */
interface Heat extends Judgement {
  pair: Pair;
  staging: Staging;
}

export class Racing {
  /** Absent for a customer who only meant to send one request, and is held to the healthy outcome. */
  private readonly inTurn?: InTurn;
  private readonly entry?: Call;
  /** The latest run that cannot be judged. */
  private spoilt?: Recording;

  /** `fault` is the one in the plan that sends the second request. */
  constructor(
    private readonly plan: Plan,
    private readonly fault: Fault,
    private readonly healthy: CallTree,
    private readonly reference: Reference,
    private readonly redactor: Redactor,
  ) {
    this.entry = healthy.get(callOf(fault).id);
    if (fault.kind === race.name)
      this.inTurn = new InTurn(reference, () => this.run({ second: 'answered' }));
  }

  *conclude(): Runs<Finished> {
    const heats = yield* this.heats();
    const harmful = heats.filter(({ difference }) => harmOf(difference));
    const [harmless] = heats;
    if (!harmless || (harmful.length === 0 && this.spoilt?.troubles.length))
      return interpret(this.plan, this.spoilt as Recording, this.reference, this.redactor);
    if (harmful.length === 0) return this.finish(heats.find(isBlamed) ?? harmless);

    const runs: Finished[] = [];
    for (const heat of uniqueBy(harmful, ({ difference }) => outlineOf(essenceOf(difference))))
      runs.push(...(yield* this.confirm(heat)));
    return { ...(runs[0] as Finished), repeats: runs.slice(1) };
  }

  private *heats(): Runs<Heat[]> {
    const { entry, healthy } = this;
    const awaited = entry ? awaitedCalls(entry, healthy).filter((it) => !it.unanswered) : [];
    const points = new Set(entry ? racePointsOf(entry, healthy) : []);
    // The app may check something that it keeps in memory, which shows as no read.
    if (points.size === 0 && awaited[0]) points.add(awaited[0]);
    const heats: Heat[] = [];
    for (const point of points) {
      const hold = holdForSecond(entry as Call, point, healthy);
      const heat = yield* this.heat({ second: 'held', hold });
      if (this.spoilt?.troubles.length) return heats;
      if (!heat) continue;
      heats.push(heat);
      // On a connection that they share, the two can only go in step, and must do so from the start.
      if (wasShutOut(heat.pair)) points.add(awaited.find(({ to }) => to === point.to) ?? point);
    }
    if (heats.length > 0) return heats;
    const together = yield* this.heat({ second: 'at-once' });
    return together ? [together] : [];
  }

  private *heat(staging: Staging): Runs<Heat | undefined> {
    const pair = yield* this.run(staging);
    if (!pair) return undefined;
    const judgement = this.inTurn ? yield* this.inTurn.judge(pair) : pair.alone(pair.given);
    if (judgement) return { ...judgement, pair, staging };
    this.spoilt = { ...pair.recording, troubles: [...(this.spoilt?.troubles ?? []), NOT_IN_TURN] };
  }

  private *run(staging: Staging): Runs<Pair | undefined> {
    const { plan, fault, reference } = this;
    const recording = yield* runWithinPatience(
      plan.map((it) => (it === fault ? { ...fault, staging } : it)),
    );
    const pair = recording.troubles.length === 0 ? Pair.in(recording, plan, reference) : undefined;
    if (!pair) this.spoilt = recording;
    return pair;
  }

  /** A second run shows which of the values in the outcome are only fresh ids. */
  private *confirm(heat: Heat): Runs<Finished[]> {
    const again = yield* this.heat(heat.staging);
    if (!again) return [this.finish(heat)];
    const baseline = this.inTurn?.baseline ?? this.reference.baseline;
    const [one, other] = settle(baseline, this.contrasted(heat), this.contrasted(again));
    return [this.finish({ ...heat, ...one }), this.finish({ ...again, ...other })];
  }

  private contrasted({ pair, history, difference }: Heat): Contrasted {
    const recording = this.inTurn?.withoutUsual(pair.recording) ?? pair.recording;
    // A control varies what the test saw of one request, which says nothing of two.
    const report = { ...recording.report, controls: [] };
    const run = nameCalls(this.plan, { ...recording, report }, this.reference.naming);
    // Calls of the two are often alike, and a plan never has to find one of them again.
    const calls = run.calls.map((call) => ({ ...call, indistinguishable: false }));
    return { run: { ...run, calls }, history, difference };
  }

  private finish(heat: Heat): Finished {
    const { plan, reference, redactor } = this;
    const requestCount = reference.baseline.samples.at(-1)?.requests.length ?? 1;
    const difference = this.inTurn ? { ...asRace(heat.difference), requestCount } : heat.difference;
    const finished = finish(plan, this.contrasted({ ...heat, difference }), reference, redactor);
    const { test } = finished.execution;
    if (heat.excusesTest && test.result !== 'passed') test.excused = true;
    return finished;
  }
}

/** The test fails, and would not if the requests took turns. */
const isBlamed = ({ pair, excusesTest }: Heat): boolean =>
  pair.recording.test?.code !== 0 && !excusesTest;

/** The second request had no answer from the held call's dependency until the first went on. */
function wasShutOut({ recording: { records }, second }: Pair): boolean {
  const held = records.find((call) => call.held);
  if (!held || second.endedAt <= held.endedAt) return false;
  return !records.some(
    ({ to, startedAt, endedAt }) =>
      to === held.to && startedAt > second.startedAt && endedAt < held.endedAt,
  );
}
