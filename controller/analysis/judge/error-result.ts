import type { HecklerError } from '../../../wire/errors';
import type { Bound } from '../../model/plan';
import type { RunResult } from '../../model/result/run';
import { boundSentence } from '../wording/sentences';
import { conclude } from './status';

/** The result of a run that could not go on, so that a CI job's reports say why. */
export function errorResult(
  { code, message, next }: HecklerError,
  bound: Bound,
  about: Pick<RunResult, 'command' | 'provenance'>,
): RunResult {
  const { faults, protocols, maxFaults } = bound;
  const result = conclude({
    ...about,
    run: '',
    state: 'stopped',
    error: { code, message, next },
    bound: { faults, protocols, maxFaults, sentence: boundSentence(bound) },
    basis: 'writes',
    findings: [],
    questions: [],
    executions: [],
    pending: 0,
    pruned: 0,
    pendingPlans: [],
    prunedPlans: [],
    audit: { sampled: 0, differing: [] },
    cases: [],
    decisions: [],
    controls: {
      offered: false,
      total: 0,
      rejected: 0,
      exempt: 0,
      waived: 0,
      survived: 0,
      survivors: [],
    },
    warnings: [],
    notices: [],
    notIntercepted: [],
    notFaulted: [],
  });
  return { ...result, headline: message };
}
