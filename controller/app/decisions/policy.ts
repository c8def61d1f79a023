import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { parseFault } from '../../../wire/faults';
import { changeFor, decisionId } from '../../analysis/judge/new-decision';
import { subjectId } from '../../analysis/judge/subject';
import { fitsOperation } from '../../analysis/search/bound';
import { nearestSentence } from '../../analysis/wording/nearest';
import { HARM_MEANINGS } from '../../analysis/wording/harm';
import type { FaultScope, Subject } from '../../model/decision';
import { HARMS } from '../../model/difference';
import { readDecisions, writeDecision } from '../../store/decisions';
import { runFolders } from '../../store/runs';
import { currentRuns } from '../judged-runs';
import { answerInput, kindsInput } from './answer-input';
import { type Decided, decided } from './decided';
import { validInput } from './input';
import { changeDecision } from './reconsider';
import { sign } from './signature';

export const policyInput = answerInput.extend({
  harm: z.enum(HARMS),
  service: z.string().min(1).optional().describe('Only for faults on calls to this service'),
  operation: z.string().min(1).optional().describe('Only for faults on operations like this'),
  only: kindsInput,
});

export type PolicyInput = z.output<typeof policyInput>;

/** Records one answer for every outcome of a harm, in place of any for the very same faults. */
export function decideHarm(root: string, given: unknown): Decided {
  const input = validInput(policyInput, given);
  const { harm, answer, reason, service, operation, only } = input;
  only?.forEach(parseFault);
  const faults = { service, operation, kinds: only && [...new Set(only)].sort() };
  const subject: Subject = { type: 'harm', harm, faults };
  const earlier = readDecisions(root).find((one) => subjectId(one.subject) === subjectId(subject));
  if (earlier) return changeDecision(root, earlier.id, input);

  refuseUnknownCalls(root, faults);
  const answered = { answer, ...sign(root, input), subject, cases: [] };
  const decision = writeDecision(root, {
    ...answered,
    id: decisionId(answered),
    reason,
    change: input.change ?? changeFor(answered),
    says: HARM_MEANINGS[harm],
    rules: [],
    run: { flags: {} },
  });
  const isBold = answer === 'allow' && harm !== 'clean-failure';
  return decided(root, decision, [
    isBold && 'It also allows such outcomes that nobody has seen yet.',
  ]);
}

/** A policy about calls that the test never makes is a typing error. */
function refuseUnknownCalls(root: string, { service, operation }: FaultScope): void {
  if (runFolders(root).length === 0) return;
  const calls = currentRuns(root).flatMap(({ executions }) =>
    [...executions.values()].flatMap((execution) => execution.calls),
  );
  const refuse = (message: string, name: string, known: string[]): never => {
    throw new HecklerError('rule-misses', message, nearestSentence(name, [...new Set(known)]));
  };
  const toService = calls.filter(({ to }) => to === (service ?? to));
  if (service !== undefined && toService.length === 0) {
    const services = calls.map(({ to }) => to);
    refuse(`The test causes no call to "${service}".`, service, services);
  }
  if (operation !== undefined && !toService.some((call) => fitsOperation(operation, call))) {
    const operations = toService.map((call) => call.operation);
    refuse(`The test causes no call like "${operation}".`, operation, operations);
  }
}
