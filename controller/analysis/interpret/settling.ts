// One run of a plan does not always tell its outcome. This asks for the further runs that do.
import type { Redactor } from '../../../wire/redaction';
import type { Difference, RequestDifference } from '../../model/difference';
import type { Finished } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import { looksFresh } from '../identity/fresh';
import {
  differsOnlyInValues,
  isAmong,
  type Variation,
  variationsIn,
} from '../outcome/explained/variations';
import { contrast, type Contrasted, isUnsettled, settle } from '../outcome/finding/baseline';
import { findingOf } from '../outcome/finding/finding';
import { SeenValues } from '../outcome/finding/novel-values';
import { harmOf } from '../outcome/outcome-id';
import { isConclusive } from '../search/plan';
import { finish, nameCalls } from './interpret';
import type { Reference } from './reference';

/** A value that one run in five has by chance recurs in four more runs once in 600 times. */
const MOST_RUNS = 5;
const MOST_HEALTHY_RUNS = 30;
/** For the repeats of one plan, and for all the further healthy runs of one test. */
const PATIENCE_MS = 20_000;
/** More changes than this, or longer ones, are no chance. */
const MOST_BY_CHANCE = 3;
const LONGEST_BY_CHANCE = 60;

/** For a fault after the work, the one that the caller cannot tell from it, or the quickest such. */
const NEVER_ARRIVING: Record<string, string | undefined> = {
  'reply-lost': 'reset',
  'reply-timeout': 'reset',
  'reply-error': 'error',
};

/** It yields each plan that is to be run, which may be the healthy one, and is given the recording. */
type Experiment<Result> = Generator<Plan, Result, Recording>;

/** Concludes the plans of one test on one stack, and remembers what their repeats have shown. */
export class Settling {
  private readonly seen = new SeenValues();
  /** The settings that a healthy run has been made for. */
  private readonly lookedFor = new Set<string>();
  private healthyRuns = 0;
  private healthyMs = 0;

  constructor(
    private readonly reference: Reference,
    private readonly redactor: Redactor,
  ) {}

  *conclude(plan: Plan): Experiment<Finished> {
    const { baseline } = this.reference;
    const done = (it: Contrasted): Finished => finish(plan, it, this.reference, this.redactor);
    let first = yield* this.run(plan);
    if (plan.length === 0 || first.run.recording.troubles.length > 0) return done(first);

    const refused = yield* this.refusedRequest(plan, first);
    const hasLearned = yield* this.learnDefaults(first);
    if (refused !== undefined || hasLearned) first = contrast(baseline, first.run, refused);

    const isNew = this.seen.missingFrom(first.difference).length > 0;
    let repeats = isNew && mayBeChance(first.difference) ? yield* this.repeat(plan, first) : [];
    // The first run may have left the app too broken to make the faulted call again.
    if (repeats.some((again) => faultsFiredIn(again) < faultsFiredIn(first))) return done(first);
    if (repeats.some((again) => !agree(first, again)) && (yield* this.learnVariations(first))) {
      first = contrast(baseline, first.run);
      repeats = repeats.map(({ run }) => contrast(baseline, run));
      // A repeat may hold chance values of its own. Only one that ended otherwise has more to say.
      const isTelling = (again: Contrasted): boolean =>
        endingOf(again) !== endingOf(first) || !mayBeChance(again.difference);
      const isSettled = !harmOf(first.difference) && !isUnsettled(baseline, first, this.seen);
      if (isSettled && !repeats.some(isTelling)) return done(first);
    }
    if (repeats.length === 0 && !isUnsettled(baseline, first, this.seen)) return done(first);

    // Balances are compared between two runs that follow one another.
    first = repeats.at(-2) ?? first;
    const second = repeats.at(-1) ?? (yield* this.run(plan, refused));
    const runs = [first, second].map(done);
    const spoilt = runs.find(({ execution }) => !isConclusive(execution));
    // A run that shows no harm was repeated to compare balances, which it cannot do alone.
    if (spoilt) return runs.find(showsHarm) ?? spoilt;
    const [one, other] = settle(baseline, first, second).map(done) as [Finished, Finished];
    this.seen.add(one.execution.outcome);
    return { ...one, repeats: [other] };
  }

  private *run(plan: Plan, refused?: string): Experiment<Contrasted> {
    const { baseline, naming } = this.reference;
    return contrast(baseline, nameCalls(plan, yield plan, naming), refused);
  }

  /**
   * The reply to a write was lost, and the customer got a success with other content. If they get
   * the same when that write never arrives, then that content says that it was not done.
   */
  private *refusedRequest(plan: Plan, faulted: Contrasted): Experiment<string | undefined> {
    const [fault, ...more] = plan;
    if (!fault || more.length > 0) return undefined;
    const kind = NEVER_ARRIVING[fault.kind.replace(/:.*/, '')];
    const call = faulted.run.calls.find(({ record }) => record.fault)?.record;
    const request = faulted.history.requests.find((one) => one.faulted)?.name;
    const shownBy = ({ difference }: Contrasted): RequestDifference | undefined =>
      difference.requests.find((one) => one.request === request);
    const shown = shownBy(faulted);
    if (!kind || !call?.write || shown?.harm !== 'wrong-reply') return undefined;
    if (shown.reply.length === 0 && !shown.status) return undefined;

    const twin = shownBy(yield* this.run([{ ...fault, kind }]));
    const toldIn = (one: RequestDifference): string =>
      canonical([one.status, gistOf([{ ...one, effects: [] }])]);
    const isAlike = twin !== undefined && toldIn(twin) === toldIn(shown);
    return isAlike && twin.effects.some(({ type }) => type === 'missing') ? request : undefined;
  }

  /**
   * A cache in the starting state may have expired since the healthy runs, so that every read now
   * fills it again. A faulted read cannot show that, but one more healthy run can.
   */
  private *learnDefaults({ history, difference }: Contrasted): Experiment<boolean> {
    const { lens } = this.reference.baseline;
    const read = history.requests.find(({ faulted, write }) => faulted && !write);
    const { effects = [] } =
      difference.requests.find(({ request }) => request === read?.name) ?? {};
    const names = effects.filter(({ type }) => type !== 'missing').map(({ name }) => name);
    const settings = history.effects
      .flatMap(({ name, setting }) => (setting && names.includes(name) ? setting : []))
      .filter((setting) => !history.roles?.[setting] && !this.lookedFor.has(setting));
    if (settings.length === 0) return false;
    for (const setting of settings) this.lookedFor.add(setting);
    const { roles = {} } = (yield* this.runHealthy())?.history ?? {};
    const defaults = Object.entries(roles).filter(([name]) => settings.includes(name));
    lens.roles = { ...lens.roles, ...Object.fromEntries(defaults) };
    return defaults.length > 0;
  }

  /** Undefined if it does not pass, or if there have been enough of them. */
  private *runHealthy(): Experiment<Contrasted | undefined> {
    if (this.healthyRuns >= MOST_HEALTHY_RUNS || this.healthyMs >= PATIENCE_MS) return undefined;
    const healthy = yield* this.run([]);
    const { test, troubles, durationMs } = healthy.run.recording;
    this.healthyRuns++;
    this.healthyMs += durationMs;
    return test?.code === 0 && troubles.length === 0 ? healthy : undefined;
  }

  /** Until a run disagrees with the first, or chance is ruled out. */
  private *repeat(plan: Plan, first: Contrasted): Experiment<Contrasted[]> {
    const affordable = Math.floor(PATIENCE_MS / first.run.recording.durationMs);
    const repeats: Contrasted[] = [];
    do repeats.push(yield* this.run(plan));
    while (
      repeats.length < Math.min(MOST_RUNS - 1, affordable) &&
      repeats.every((again) => agree(first, again))
    );
    return repeats;
  }

  /**
   * Runs the healthy test until it has shown the same values. A value counts only once the usual one
   * has come back after it, since an app that the fault left broken would show it every time.
   */
  private *learnVariations(faulted: Contrasted): Experiment<boolean> {
    const { baseline } = this.reference;
    const variationsOf = ({ history }: Contrasted): Variation[] =>
      variationsIn(findingOf(baseline.samples, history).requests);
    const learned = (baseline.variations ??= []);
    const wanted = variationsOf(faulted);
    const before = learned.length;
    let pending: Variation[] = [];
    while (!wanted.every((variation) => isAmong(learned, variation))) {
      const healthy = yield* this.runHealthy();
      if (!healthy) return learned.length > before;
      const shown = variationsOf(healthy);
      const isStill = ({ of, path }: Variation): boolean =>
        shown.some((other) => other.of === of && other.path === path);
      learned.push(...pending.filter((variation) => !isStill(variation)));
      pending = [...pending.filter(isStill), ...shown];
    }
    return true;
  }
}

const showsHarm = ({ execution }: Finished): boolean =>
  isConclusive(execution) && harmOf(execution.outcome) !== undefined;

/** Every request ended as usual, but for a few short values. */
function mayBeChance({ requests }: Difference): boolean {
  const variations = variationsIn(requests);
  return (
    variations.length <= MOST_BY_CHANCE &&
    variations.every(({ value = '' }) => canonical(value).length <= LONGEST_BY_CHANCE) &&
    requests.every((request) => request.harm === 'wrong-reply' && differsOnlyInValues(request))
  );
}

const faultsFiredIn = ({ run }: Contrasted): number =>
  new Set(run.calls.flatMap(({ record }) => (record.fault ? (record.target ?? '') : []))).size;

const endingOf = ({ run }: Contrasted): unknown => run.recording.test?.code;

const agree = (one: Contrasted, other: Contrasted): boolean =>
  faultsFiredIn(one) === faultsFiredIn(other) &&
  endingOf(one) === endingOf(other) &&
  harmOf(one.difference) === harmOf(other.difference) &&
  gistOf(one.difference.requests) === gistOf(other.difference.requests);

/** The values that changed. A fresh id is another in every run, and so says nothing. */
function gistOf(requests: RequestDifference[]): string {
  const wordsOf = (value: unknown): string[] =>
    canonical(value ?? null)
      .split(/[^\w-]+/)
      .filter((word) => !looksFresh(word));
  return canonical(variationsIn(requests).map(({ of, path, value }) => [of, path, wordsOf(value)]));
}
