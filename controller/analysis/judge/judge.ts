// Judging is a pure function of what was recorded, so a run can be judged again after a decision.
import type { Sighting } from '../../../wire/call';
import type { Decision, Waiver } from '../../model/decision';
import type { Execution } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import { HEALTHY } from '../../model/plan';
import type { ProjectAnswer } from '../../model/project-question';
import type { SearchScope } from '../../model/remembered';
import type { RunResult } from '../../model/result/run';
import type { RunHeader } from '../../model/run-header';
import { shapeKey } from '../identity/name';
import { shapeOf } from '../identity/naming';
import { withinScope } from '../reuse/changed';
import { matchesStandIn } from '../search/audit';
import { type Exploration, sparing } from '../search/explore';
import { faultsById, isConclusive, planId, testOf } from '../search/plan';
import { sparedHolds } from '../search/spared-holds';
import { exploreSuite } from '../suite/explore-suite';
import { listOf, plural } from '../wording/quantities';
import { briefCallPhrase } from '../wording/sentences';
import { controlsResult } from './controls';
import { Coverage } from './coverage';
import { caseResults, decisionResults } from './decisions';
import { holdNotices } from './hold-notices';
import { executionResult, faultResult, type Judged, judgeExecution } from './judged';
import { policyOffer } from './offer';
import {
  blindSpotQuestions,
  describeAnswer,
  recordsQuestions,
  unaccepted,
  withoutRequestLogs,
} from './project-questions';
import { findingsOf, markCauses, markQuestions, questionsOf } from './questions';
import { realBound } from './real-bound';
import { failingWhenHealthy, firedIn, seenOf } from './seen';
import { baselineResult } from './since-baseline';
import { conclude } from './status';
import { missingTheirCalls, untriedIn } from './untried';
import { warningsOf } from './warnings';

const NO_SEARCH: Exploration = { pending: [], pruned: [], unlisted: 0, order: [] };

export interface Recorded {
  root: string;
  header: RunHeader;
  executions: ReadonlyMap<string, Execution>;
  decisions: Decision[];
  waivers: Waiver[];
  /** About records and blind spots. */
  answers?: ProjectAnswer[];
}

/** What a run has yet to do: its retained cases first, and then its search. */
export function planRun(
  header: Pick<
    RunHeader,
    'command' | 'bound' | 'retained' | 'tests' | 'shared' | 'prunedByOldRules'
  > & { since?: SearchScope },
  executions: ReadonlyMap<string, Execution>,
): Exploration {
  const search =
    header.command === 'run'
      ? withinScope(exploreSuite(executions, header.bound, header), header.since)
      : NO_SEARCH;
  const retained = header.retained.map(({ plan }) => plan);
  const due = retained.filter((plan) => !executions.has(planId(plan)));
  const left = sparing(search, sparedHolds(search.pending, executions, header.bound, due));
  if (header.prunedByOldRules)
    return { ...left, pending: due, unlisted: left.unlisted + left.pending.length };
  return { ...left, pending: uniqueBy([...due, ...left.pending], planId) };
}

export function judge(recorded: Recorded): RunResult {
  const { root, header, executions, decisions, waivers } = recorded;
  const healthy = executions.get(HEALTHY) as Execution;
  const coverage = new Coverage(decisions, healthy, header.tests, recorded.answers);
  const { answers } = coverage;
  const { pending, pruned, unlisted, order } = planRun(header, executions);
  const ran = [
    ...new Set([
      HEALTHY,
      ...header.retained.map(({ plan }) => planId(plan)),
      ...order,
      ...executions.keys(),
    ]),
  ].flatMap((id) => executions.get(id) ?? []);
  const missing = missingTheirCalls(header, ran);
  const ordered = ran.filter((execution) => !missing.includes(execution));
  const all = ordered.map((execution) => judgeExecution(execution, coverage));
  markCauses(all);
  markQuestions(all);
  const byId = new Map(all.map((judged) => [judged.execution.id, judged]));
  const notIntercepted = uniqueBy(
    ordered.flatMap(({ blindSpots }) => blindSpots),
    canonical,
  );
  const notFaulted = sightingsOf(ordered);
  const untried = untriedIn(header, ordered, missing);
  const { blindSpots, aboutLogs } = withoutRequestLogs(untried, answers);
  const seen = seenOf({
    healthy,
    faults: firedIn(ordered),
    pruned: pruned.map(({ plan }) => plan),
    blindSpots: notIntercepted,
    sightings: notFaulted,
    unread: header.unread ?? [],
  });

  return conclude({
    run: header.id,
    command: header.command,
    state: header.state,
    error: header.error,
    bound: realBound(header, ordered, { order, pending }),
    seen,
    strict: header.strict,
    basis: header.basis,
    baseline: header.since && baselineResult(header.since, all, pending.length === 0),
    findings: findingsOf(all),
    questions: [
      ...questionsOf(all),
      ...blindSpotQuestions(blindSpots, answers),
      ...recordsQuestions(all),
      ...aboutLogs,
    ],
    mustBeTried: unaccepted(blindSpots, answers),
    executions: all.map((judged) => executionResult(judged, judged.healthy)),
    tests: header.tests?.map((test) => ({ name: test.name, healthy: test.healthy.id })),
    offer: policyOffer(all, coverage),
    // A replay was asked for every case, including those that its test could not run.
    pending: pending.length + (header.command === 'replay' ? header.skipped.length : 0),
    pruned: pruned.length + unlisted,
    pendingPlans: pending.map((plan) => ({
      id: planId(plan),
      testName: testOf(plan),
      faults: plan.map((fault) => faultResult(fault, false)),
    })),
    prunedPlans: pruned.map(({ plan, ...rest }) => ({
      ...rest,
      testName: testOf(plan),
      faults: faultsById(plan),
    })),
    audit: auditResult(header, executions),
    cases: caseResults(header, coverage, byId),
    decisions: [
      ...decisionResults(root, coverage, byId),
      ...answers.all.map((answer) => describeAnswer(root, answer)),
    ],
    controls: controlsResult(all, coverage, waivers),
    warnings: warningsOf(
      ordered.filter(isConclusive),
      (one) => coverage.healthyFor(one),
      header.silence,
    ),
    notices: [
      ...header.notices,
      ...failingWhenHealthy(healthy),
      ...holdNotices(pruned, ordered),
      ...caveats(header, all),
    ],
    notIntercepted,
    notFaulted,
    provenance: header.provenance,
    digest: header.digest,
  });
}

function auditResult(
  { audited }: RunHeader,
  executions: ReadonlyMap<string, Execution>,
): RunResult['audit'] {
  const checked = audited.flatMap((plan) => {
    const [execution, standIn] = [executions.get(plan.id), executions.get(plan.standIn)];
    return execution && standIn && isConclusive(execution)
      ? { plan, same: matchesStandIn(plan, execution, standIn, executions.get(HEALTHY)) }
      : [];
  });
  return {
    sampled: checked.length,
    differing: checked
      .filter(({ same }) => !same)
      .map(({ plan }) => ({ execution: plan.id, standIn: plan.standIn })),
  };
}

function sightingsOf(executions: Execution[]): Sighting[] {
  const sightings = executions
    .flatMap(({ sightings }) => sightings)
    .map((sighting) => ({ ...sighting, ...shapeOf(sighting) }));
  return [
    ...groupBy(sightings, (sighting) => `${shapeKey(sighting)} ${sighting.reason}`).values(),
  ].map((group) => ({
    ...group[0],
    count: group.reduce((sum, { count }) => sum + count, 0),
  }));
}

/** The limits of what this run's verdicts mean. */
function caveats({ basis }: RunHeader, all: Judged[]): string[] {
  const alike = uniqueBy(
    all
      .flatMap(({ execution }) => execution.calls)
      .filter(({ indistinguishable }) => indistinguishable),
    shapeKey,
  );
  const unprompted = sightingsOf(all.map(({ execution }) => execution)).filter(
    ({ reason }) => reason === 'background',
  );
  const excused = all.filter(
    ({ verdict, execution }) => verdict === 'allowed' && execution.test.result !== 'passed',
  );
  return [
    basis === 'writes' &&
      all.some(({ healthy }) => healthy.calls.some(({ parent, write }) => parent && write)) &&
      'No observations are declared, so outcomes compare the writes that dependencies acknowledged. That is weaker: an acknowledgement does not prove that an effect was committed.',
    alike.length > 0 &&
      `These concurrent calls are indistinguishable from a sibling, or their parent is a guess, so a replay may fault another of them: ${listOf(alike.map((call) => briefCallPhrase({ ...call, occurrence: 1 })))}.`,
    unprompted.length > 0 &&
      'Calls listed as background began while their service had no request. If the test causes them, after the reply, raise --settle: outcomes may lack them.',
    excused.length > 0 &&
      `The test fails in ${plural(excused.length, 'allowed execution')}, so its later checks may not have run there. Refine the test to accept what was allowed.`,
  ].filter((sentence) => sentence !== false);
}
