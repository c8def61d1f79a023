// What the calls alone show to be risky, whatever the test asserts.
import { parseFault } from '../../../wire/faults';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { fingerprint } from '../../model/fingerprint';
import { type Warning, WARNING_RULES, type WarningRule } from '../../model/warning';
import { attemptKey, shapeKey } from '../identity/name';
import { CallTree } from '../identity/path';
import { retriesIn, type RetryOf } from '../identity/retries';
import { callsBeside, timeToGiveUp } from '../search/patience';
import { callOf } from '../search/plan';
import { formatMs } from '../wording/quantities';
import { toldOfSuccess } from '../outcome/outcome-id';
import { briefCallPhrase } from '../wording/sentences';

/** A timer may fire a little early, by another clock. */
const TIMER_SLACK_MS = 50;
/** A quick retry or two is usual, as for a stale connection. */
const FEWEST_RETRIES = 3;
const SHORTEST_PAUSE_MS = 10;

/** One execution's calls, with the retries among them. */
interface Scene {
  execution: Execution;
  healthy: Execution;
  tree: CallTree;
  retryOf: RetryOf;
}

/** Gives the rest of the sentence and the other calls that show it, if a call breaks the rule. */
type Rule = (call: Call, scene: Scene) => { says: string; with?: Call[] } | false | undefined;

const RULES: Record<WarningRule, Rule> = {
  'no-timeout': (call, { execution, healthy }) => {
    if (call.ending !== 'hold-limit') return false;
    const cut = `after ${formatMs(call.endMs - call.startMs)}, when Heckler cut it`;
    const wentOnAfterMs = timeToGiveUp(call, execution, healthy);
    if (wentOnAfterMs === undefined && callsBeside(call, execution).length === 0)
      return { says: `was still waiting ${cut}: it has no timeout, or a longer one` };
    const though = wentOnAfterMs
      ? `, though ${call.from} went on after ${formatMs(wentOnAfterMs)}`
      : '';
    return { says: `was still open ${cut}${though}: giving up does not close its connection` };
  },

  'unsafe-retry': (call, { retryOf }) => {
    const retry = call.write && !call.idempotent && retryOf(call);
    const refused = call.ending === 'replied' && traitsOf(call.protocol).refusalIsProof;
    return (
      retry &&
      !refused && { says: 'is a write, and is retried with no idempotency key', with: [retry] }
    );
  },

  'retry-storm': (call, { tree, retryOf }) => {
    const retry = retryOf(call);
    const inner = retry && [call, retry].flatMap(({ id }) => tree.descendantsOf(id)).find(retryOf);
    return (
      inner && {
        says: `is retried, and so is ${briefCallPhrase(inner)} beneath it: the attempts multiply`,
        with: [retry, inner],
      }
    );
  },

  'early-retry': (call, { retryOf }) => {
    const { retryAfterMs, endMs } = call;
    const retry = retryOf(call);
    if (!retry || retryAfterMs === undefined) return false;
    const waitedMs = Math.max(0, retry.startMs - endMs);
    return (
      waitedMs < retryAfterMs - TIMER_SLACK_MS && {
        says: `is retried after ${formatMs(waitedMs)}, though Retry-After asked for ${formatMs(retryAfterMs)}`,
        with: [retry],
      }
    );
  },

  'endless-retry': (call, scene) => {
    const last = attemptsInOutage(call, scene).slice(FEWEST_RETRIES).at(-1);
    if (!last || last.fault !== undefined) return false;
    const attempts = `${last.occurrence - call.occurrence} refusals in ${formatMs(last.startMs - call.startMs)}`;
    return {
      says: `was still being retried after ${attempts}: its retries may have no end`,
      with: [last],
    };
  },

  'no-pause': (call, scene) => {
    const attempts = attemptsInOutage(call, scene);
    const pauses = attempts.slice(1).map(({ startMs }, at) => startMs - (attempts[at]?.endMs ?? 0));
    const hasty = pauses.filter((ms) => ms < SHORTEST_PAUSE_MS).length;
    return (
      hasty >= FEWEST_RETRIES && {
        says: `is retried ${hasty} times with no pause, which adds to the load of a server in trouble`,
        with: attempts.slice(1, 2),
      }
    );
  },

  'hidden-write-failure': (call, { execution, retryOf }) => {
    const neverDone =
      call.write && call.fault !== undefined && parseFault(call.fault).phase === 'before';
    let last: Call | undefined = call;
    while (last && !last.succeeded) last = retryOf(last);
    const redone =
      last !== undefined ||
      execution.calls.some(
        (other) =>
          other.succeeded && other.parent !== call.parent && attemptKey(other) === attemptKey(call),
      );
    // Where every effect is there, the app has made up for it in some other way.
    const isLost = execution.outcome.requests.length > 0;
    const toldSuccess = isLost && toldOfSuccess(execution.outcome);
    return (
      neverDone &&
      !redone &&
      toldSuccess && { says: 'is a write that failed, yet the customer was told of success' }
    );
  },

  'still-running': ({ outlivedTest, ending, parent }) =>
    parent !== null &&
    (outlivedTest || ending === 'unfinished') && { says: 'was still running when the test ended' },
};

/** The call on which an outage was planned, and all its retries. Empty for any other call. */
function attemptsInOutage(call: Call, { execution, retryOf }: Scene): Call[] {
  const isStart = execution.plan.some(
    (fault) => callOf(fault).id === call.id && parseFault(fault.kind).definition.persistent,
  );
  if (!isStart || call.fault === undefined) return [];
  const attempts = [call];
  for (let next = retryOf(call); next; next = next.fault ? retryOf(next) : undefined)
    attempts.push(next);
  return attempts;
}

/** One warning for each rule and call, citing the first execution that shows it. */
export function warningsOf(
  executions: Execution[],
  healthyFor: (execution: Execution) => Execution,
  silence: string[],
): Warning[] {
  const warnings = new Map<string, Warning>();
  for (const execution of executions) {
    const tree = new CallTree(execution.calls);
    const healthy = healthyFor(execution);
    const usual = new CallTree(healthy.calls);
    const scene = { execution, healthy, tree, retryOf: retriesIn(execution, usual) };
    for (const call of execution.calls) {
      for (const rule of WARNING_RULES) {
        const broken = RULES[rule](call, scene);
        if (!broken) continue;
        const id = fingerprint([
          rule,
          traitsOf(call.protocol).identity ? attemptKey(call) : shapeKey(call),
        ]);
        const evidence = {
          execution: execution.id,
          calls: [call, ...(broken.with ?? [])].map((cited) => cited.id),
        };
        if (!warnings.has(id))
          warnings.set(id, {
            id,
            rule,
            sentence: `${briefCallPhrase(call)} ${broken.says}.`,
            evidence,
          });
      }
    }
  }
  return [...warnings.values()].filter(
    ({ id, rule }) => !silence.includes(id) && !silence.includes(rule),
  );
}
