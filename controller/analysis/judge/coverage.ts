import type { DecidedCase, Decision } from '../../model/decision';
import type { Harm, Records } from '../../model/difference';
import type { Execution, TestRun } from '../../model/execution';
import { canonical } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import type { Outcome } from '../../model/outcome';
import { HEALTHY, type Plan } from '../../model/plan';
import type { ProjectAnswer } from '../../model/project-question';
import type { Verdict } from '../../model/result/execution';
import type { TestPart } from '../../model/suite';
import { CallTree } from '../identity/path';
import { harmOf, isHealthyOutcome } from '../outcome/outcome-id';
import { isConclusive, planId } from '../search/plan';
import { ownHealthy } from '../suite/healthy';
import { inWholeSuite, placeCase } from '../suite/placement';
import { caseKey, fitsFault, fitsRule } from './fault-scope';
import { countingRecords } from './counted-records';
import { ProjectAnswers } from './project-questions';
import { keyed, type KeyedSubject, OutcomeMatcher } from './subject';

type TestResult = Pick<TestRun, 'result' | 'failedChecks'>;

export const PASSED: TestResult = { result: 'passed', failedChecks: [] };

/** A decision with its cases found again among today's calls. */
export interface BoundDecision extends KeyedSubject {
  decision: Decision;
  /** By today's plan id, without the retired ones. */
  cases: Map<string, DecidedCase & { storedId: string }>;
}

/** A decision that speaks of a plan, with the cases that show how the test ended when it was made. */
interface Precedent {
  bound: BoundDecision;
  cases: DecidedCase[];
}

/** What the decisions say about the executions of one run. */
export class Coverage {
  readonly decisions: BoundDecision[];
  /** Those that reach past the cases that they list. */
  readonly general: BoundDecision[];
  readonly answers: ProjectAnswers;
  private readonly tree: CallTree;
  private readonly listed: Set<string>;
  private readonly byCase: Map<string, Precedent[]>;

  constructor(
    decisions: Decision[],
    readonly healthy: Execution,
    private readonly tests?: TestPart[],
    answers: ProjectAnswer[] = [],
  ) {
    this.answers = new ProjectAnswers(answers);
    this.tree = new CallTree(healthy.calls);
    const keyedCases: (Precedent & { key: string })[] = [];
    this.decisions = decisions.map((decision) => {
      const bound: BoundDecision = { decision, ...keyed(decision), cases: new Map() };
      for (const decided of decision.cases.filter(({ retired }) => !retired)) {
        const plan = this.rebind(decided.plan);
        bound.cases.set(planId(plan), { ...decided, plan, storedId: planId(decided.plan) });
        const keys = [planId(plan), caseKey(plan), caseKey(decided.plan)];
        for (const key of new Set(keys)) keyedCases.push({ key, bound, cases: [decided] });
      }
      return bound;
    });
    this.listed = new Set(this.decisions.flatMap(({ cases }) => [...cases.keys()]));
    this.byCase = groupBy(keyedCases, ({ key }) => key);
    this.general = this.decisions.filter(
      ({ decision, subject }) => subject.type === 'harm' || decision.rules.length > 0,
    );
  }

  /** A stored plan with today's names for its calls, in the test that makes them today. */
  rebind(plan: Plan): Plan {
    const { tests } = this;
    if (tests) return placeCase(plan, tests) ?? inWholeSuite(plan, tests) ?? plan;
    return plan.map((fault) => ({ ...fault, test: undefined, path: this.tree.rebind(fault.path) }));
  }

  /** The healthy execution of the same test. */
  healthyFor(execution: Execution): Execution {
    return ownHealthy({ tests: this.tests }, execution) ?? this.healthy;
  }

  /** Whether the healthy test sends the entry requests that a plan's calls descend from. */
  belongsToTest(plan: Plan): boolean {
    if (this.tests) return placeCase(plan, this.tests) !== undefined;
    return plan.every(({ path }) => this.tree.get(path[0]?.id ?? null) !== undefined);
  }

  /** Whether a plan is among the cases of any decision. */
  lists(plan: string): boolean {
    return this.listed.has(plan);
  }

  /** The decisions that speak of a plan, whatever its outcome. */
  about(plan: Plan): BoundDecision[] {
    return [...new Set(this.precedents(plan).map(({ bound }) => bound))];
  }

  /** The decisions about this outcome under these faults. The one that prevails comes first. */
  covering(plan: Plan, outcome: Outcome, test: TestResult): Decision[] {
    const matcher = new OutcomeMatcher(outcome);
    const precedents = this.precedents(plan);
    // A policy must not allow a forbidden outcome that has only changed in some detail.
    const mayRelapse = precedents.some(({ bound }) => forbidsHarm(bound.decision, matcher.harm));
    const covering = precedents
      .filter(({ bound }) => matcher.fits(bound))
      .filter(({ bound: { decision }, cases }) => {
        if (decision.answer === 'forbid') return true;
        if (decision.subject.type === 'harm') return !mayRelapse;
        // Allowing a failed test allows those failed checks, and no others.
        return (
          test.result === 'passed' || cases.some((decided) => isSameResult(decided.test, test))
        );
      })
      .map(({ bound }) => bound.decision);
    return [...new Set(covering)].sort((a, b) => rankOf(a) - rankOf(b));
  }

  /** The execution, with the records that were said to matter among its effects. */
  counted(execution: Execution): Execution {
    const matter = (records: Records): boolean => this.answerAbout(records) === 'forbid';
    const outcome = countingRecords(execution.outcome, matter);
    return outcome === execution.outcome ? execution : { ...execution, outcome };
  }

  answerAbout(records: Records): Decision['answer'] | undefined {
    return this.answers.about('records', records);
  }

  verdictOf(execution: Execution): { verdict: Verdict; decision?: Decision } {
    if (execution.id === HEALTHY) return { verdict: 'healthy' };
    if (!isConclusive(execution)) return { verdict: 'inconclusive' };
    const own = this.verdictOfRun(execution);
    const others = (execution.otherRuns ?? []).map((ending) =>
      this.verdictOfRun({ ...execution, ...ending }),
    );
    // A decision was made since: the run that would now be shown has not been kept.
    return passes(own) && !others.every(passes) ? { verdict: 'inconclusive' } : own;
  }

  /** Of one conclusive run, however else its plan has ended. */
  verdictOfRun(run: Execution): { verdict: Verdict; decision?: Decision } {
    const execution = this.counted(run);
    const { outcome } = execution;
    const test = execution.test.excused ? PASSED : execution.test;
    const [decision] = this.covering(execution.plan, outcome, test);
    if (decision)
      return { verdict: decision.answer === 'forbid' ? 'forbidden' : 'allowed', decision };
    if (test.result !== 'passed') return { verdict: 'failed' };
    const areAllowed = outcome.internal?.every((it) => this.answerAbout(it) === 'allow');
    if (areAllowed && harmOf(outcome) === 'internal-only') return { verdict: 'allowed' };
    const isUsual = isHealthyOutcome(outcome, this.healthyFor(execution).outcome);
    return { verdict: isUsual ? 'recovered' : 'question' };
  }

  private precedents(plan: Plan): Precedent[] {
    const listing = [planId(plan), caseKey(plan)].flatMap((key) => this.byCase.get(key) ?? []);
    const reaching = this.general.filter(({ decision }) => reaches(decision, plan));
    return [
      ...uniqueBy(listing, ({ cases: [decided] }) => decided),
      ...reaching.map((bound) => ({ bound, cases: bound.decision.cases })),
    ];
  }
}

const passes = ({ verdict }: { verdict: Verdict }): boolean =>
  verdict === 'allowed' || verdict === 'recovered';

/** To allow a plan, a policy must select all of its faults. To forbid it, one is enough. */
function reaches({ subject, answer, rules }: Decision, plan: Plan): boolean {
  if (subject.type !== 'harm') return rules.some((rule) => fitsRule(rule, plan));
  const selected = plan.filter((fault) => fitsFault(subject.faults, fault));
  return selected.length > 0 && (answer === 'forbid' || selected.length === plan.length);
}

export const forbidsHarm = ({ answer, subject }: Decision, harm: Harm | undefined): boolean =>
  answer === 'forbid' && subject.type === 'essence' && harm !== undefined && subject.harm === harm;

/** Forbidding wins, except that a sketch is too rough to overrule an answer about the very outcome. */
function rankOf({ answer, subject }: Decision): number {
  const isPolicy = subject.type === 'harm';
  if (subject.type === 'sketch') return answer === 'forbid' ? 3 : 4;
  if (answer === 'allow') return isPolicy ? 5 : 2;
  return isPolicy ? 1 : 0;
}

export const isSameResult = (a: TestResult, b: TestResult): boolean =>
  a.result === b.result && canonical(a.failedChecks) === canonical(b.failedChecks);
