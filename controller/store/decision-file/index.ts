// A decision's file, of format 2 or later.
import { type Document, isPair, isScalar, isSeq, visit, type YAMLMap, type YAMLSeq } from 'yaml';
import { z } from 'zod';
import { NORMALISER_VERSION } from '../../analysis/identity/name';
import { planId } from '../../analysis/search/plan';
import { ANSWERS, type Decision, type NewDecision, type Subject } from '../../model/decision';
import { type Essence, HARMS } from '../../model/difference';
import { isRecord } from '../../model/fingerprint';
import { storedInvocation } from '../invocation';
import { reasoned, type SharedFile, sharedText } from '../shared-file';
import { answerFields, filterFields, normaliser, storedRules } from './fields';
import { casesToStore, orNone, restoreCases, storedCases } from './cases';

const HEADING = ' To change your mind, edit `answer` or delete this file.';

const essence = z.looseObject({
  requests: z.array(z.looseObject({ request: z.string(), got: z.string() })).optional(),
});

const sketch = z.strictObject({
  failed: z.boolean().optional(),
  errors: z.array(z.enum(['client-error', 'server-error', 'nothing'])).optional(),
  records: z.record(z.string(), z.union([z.enum(['fewer', 'as-many', 'more']), z.int().min(0)])),
});

const schema = z
  .strictObject({
    ...answerFields,
    /** The answer that `by` and `at` belong to. */
    signed: z.enum(ANSWERS).optional(),
    harm: z.enum(HARMS).optional(),
    /** The format in which `outcome` was decided, where that is not the file's own. */
    decidedIn: z.literal(2).optional(),
    outcome: essence.optional(),
    resembles: sketch.optional(),
    policy: z.strictObject(filterFields).optional(),
    cases: storedCases.default([]),
    rules: storedRules,
    retired: z.array(reasoned.extend({ case: z.coerce.string() })).default([]),
    normaliser: normaliser.optional(),
    run: storedInvocation.default({ flags: {} }),
  })
  .refine(
    ({ outcome, resembles, policy }) => [outcome, resembles, policy].filter(Boolean).length === 1,
    'expected exactly one of outcome, resembles and policy',
  )
  .refine(({ policy, harm }) => !policy || harm, 'a policy needs a harm');

/** The values of these keys are written on one line, and so is each item of these lists. */
const INLINE_KEYS = [
  'run',
  'policy',
  'records',
  'errors',
  'failedChecks',
  'kinds',
  'crashed',
  'unreported',
];
const INLINE_ITEMS = ['under', 'after', 'faults', 'reply', 'effects'];

/** Sets `edited`, and leaves the rest as it is written. */
export function readDecisionFile({ as, file }: SharedFile): Decision {
  const stored = as(schema);
  const { id, answer, signed = answer, reason, by, agent, at, change, says, rules, run } = stored;
  const retired = new Map(stored.retired.map(({ case: id, ...why }) => [id, why]));
  return {
    ...{ id, file, answer, reason, by, agent, at, change, says, rules, run },
    edited: signed !== answer || undefined,
    subject: restoreSubject(stored),
    cases: restoreCases(stored.cases).map((decided) => ({
      ...decided,
      retired: retired.get(planId(decided.plan)),
    })),
  };
}

function restoreSubject(stored: z.output<typeof schema>): Subject {
  const { formatVersion, decidedIn = formatVersion, harm, outcome, resembles, policy } = stored;
  if (policy && harm) return { type: 'harm', harm, faults: policy };
  if (resembles) return { type: 'sketch', sketch: resembles };
  return {
    type: 'essence',
    essence: outcome as Essence,
    harm,
    ...(decidedIn === 2 && { format: 2 }),
  };
}

function subjectToStore(subject: Subject): object {
  if (subject.type === 'harm') return { harm: subject.harm, policy: subject.faults };
  if (subject.type === 'essence')
    return { harm: subject.harm, decidedIn: subject.format, outcome: subject.essence };
  return { resembles: subject.sketch };
}

export function decisionText(decision: NewDecision): string {
  const { id, answer, reason, by, agent, at, change, says, subject, cases, rules, run } = decision;
  const hasOptions = Object.values(run).some((part) => !isRecord(part) || Object.keys(part).length);
  const data = {
    ...{ id, answer, reason, by, agent, at, signed: answer, change, says },
    ...subjectToStore(subject),
    cases: orNone(casesToStore(cases)),
    rules: orNone(rules),
    retired: orNone(
      cases.flatMap(({ plan, retired }) => (retired ? { case: planId(plan), ...retired } : [])),
    ),
    normaliser: NORMALISER_VERSION > 1 ? NORMALISER_VERSION : undefined,
    run: hasOptions ? run : undefined,
  };
  return sharedText(data, layOut);
}

function layOut(document: Document): void {
  document.commentBefore = HEADING;
  const keyOf = (node: unknown): string =>
    isPair(node) && isScalar(node.key) ? String(node.key.value) : '';
  visit(document, {
    Collection(_, collection: YAMLMap | YAMLSeq, ancestors) {
      const [grandparent, parent] = ancestors.slice(-2);
      const isItem = isSeq(parent) && INLINE_ITEMS.includes(keyOf(grandparent));
      collection.flow = isItem || INLINE_KEYS.includes(keyOf(parent));
    },
  });
}
