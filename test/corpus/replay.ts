// Analyses a tape again. A run's own executor does the work, on a worker that hands out recordings.
import { learn, shareRoles } from '../../controller/analysis/interpret/learn';
import { learnSecrets } from '../../controller/analysis/interpret/secrets';
import { Coverage } from '../../controller/analysis/judge/coverage';
import { worstRunOf } from '../../controller/analysis/judge/differing-runs';
import { judge } from '../../controller/analysis/judge/judge';
import { planId, sendsSecond, testOf } from '../../controller/analysis/search/plan';
import { together } from '../../controller/analysis/suite/healthy';
import { varyingPlaces } from '../../controller/analysis/suite/same-reply';
import { shareCalls } from '../../controller/analysis/suite/sharing';
import { groupBy } from '../../controller/model/group';
import { executorOf } from '../../controller/runtime/fleet/executors';
import { asNotHealed } from '../../controller/runtime/healing/blame';
import { Redactor } from '../../wire/redaction';

/** Gives the run's result, with no decisions unless some are given, and its executions by id. */
export async function replay(tape, decisions = []) {
  const redactor = new Redactor(tape.config.redact);
  const tests = (tape.testNames ?? [undefined]).map((name) => learnTest(tape, name, redactor));
  shareRoles(tests);
  const candidates = tests.map(({ candidate }) => candidate);
  const parts = tape.testNames && shareCalls(candidates, tape.header.bound, []);
  const healthy = parts ? together(tests.map((test) => test.healthy)) : tests[0].healthy;
  const coverage = new Coverage(decisions, healthy.execution, parts);

  const byPlan = groupBy(tape.taken, ({ plan }) => planId(plan));
  const executions = new Map([
    [healthy.execution.id, { ...healthy.execution, untried: tape.untried }],
  ]);
  for (const { plan, durationMs, notHealed } of tape.kept) {
    const recordings = (byPlan.get(planId(plan)) ?? []).map(({ recording }) => recording);
    const test = tests.find(({ candidate }) => candidate.name === testOf(plan));
    if (!test || recordings.length === 0) continue;
    // A race is a series of different runs, which have to come in their order.
    const isSeries = plan.some(({ kind }) => sendsSecond(kind));
    const kept = isSeries
      ? 0
      : recordings.findIndex((it) => Math.round(it.durationMs) === durationMs);
    // The calls may have other names today than when they were recorded.
    const renamed = coverage.rebind(plan);
    // A screening run prints nothing. It is no repeat of the real test's run, which overruled it.
    const first = recordings[Math.max(kept, 0)];
    const runs = recordings.filter((it) => isSeries || !it.test?.output === !first.test?.output);
    const finished = await test.execute(renamed, inTurn(runs, runs.indexOf(first)));
    const { execution } = worstRunOf(notHealed ? asNotHealed(finished) : finished, coverage);
    executions.set(execution.id, execution);
  }
  const header = { ...tape.header, tests: parts };
  const result = judge({ root: '.', header, executions, decisions, waivers: [] });
  return { result, executions, header };
}

function learnTest({ config, learnings, taken }, name, redactor) {
  const { recordings, lessons } = learnings.findLast((it) => it.lessons.test?.name === name);
  const allHealthy = taken
    .filter(({ plan, testName }) => plan.length === 0 && testName === name)
    .map(({ recording }) => recording);
  for (const recording of allHealthy) learnSecrets(recording, redactor);
  const { reference, healthy } = learn(recordings, lessons, redactor, config, []);

  // Those from before the learning may have been made with other lessons.
  const since = allHealthy.slice(allHealthy.indexOf(recordings[0]));
  const nextHealthy = inTurn(since, since.indexOf(recordings.at(-1)) + 1);
  let nextFaulted;
  const record = async (plan) => {
    const recording = plan.length > 0 ? nextFaulted() : nextHealthy();
    learnSecrets(recording, redactor);
    return recording;
  };
  const hadOther = (fault) =>
    taken.some(({ plan }) => plan[0]?.staging?.other && planId(plan) === planId([fault]));
  const transcripts = { customers: { find: (fault) => hadOther(fault) || undefined } };
  const execute = executorOf({ record, redactor, transcripts }, reference);
  return {
    reference,
    healthy,
    candidate: {
      name,
      healthy: healthy.execution,
      durationsMs: allHealthy.map(({ test }) => test?.durationMs ?? 0),
      size: lessons.test?.selection?.tests.length ?? Infinity,
      storesRead: recordings[0].storesRead ?? [],
      said: healthy.evidence.calls,
      varying: varyingPlaces(recordings, reference.naming),
    },
    execute(plan, next) {
      nextFaulted = next;
      return execute(plan);
    },
  };
}

/** An analysis that asks for more runs than the tape has gets the same ones again. */
function inTurn(recordings, first) {
  let next = first;
  return () => recordings[next++ % recordings.length];
}
