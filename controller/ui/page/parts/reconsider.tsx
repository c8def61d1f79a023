import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { DecisionResult } from '../../../model/result/decision';
import type { ExecutionResult } from '../../../model/result/execution';
import type { RunResult } from '../../../model/result/run';
import { useRequest } from '../source/request';
import { useSource } from '../source/source';
import { counted } from '../wording';
import { AnswerForm, type Choice } from './answer-form';
import { Decision } from './decision';
import { Alert, Note } from './layout';

const CHOICES: Choice[] = [
  { answer: 'allow', meaning: 'It is acceptable.' },
  { answer: 'forbid', meaning: 'It must not happen.' },
];

interface Props {
  decision: DecisionResult;
  result: RunResult;
  /** The id of the outcome that the reader is looking at. */
  outcome?: string;
}

/** A decision, and in the live page the means to change it or take it back. */
export function ChangeableDecision({ decision, result, outcome }: Props): VNode {
  const { answers } = useSource();
  const [step, setStep] = useState<'change' | 'except' | 'take-back'>();
  /** The decision as it was when its form was opened. */
  const [opened, setOpened] = useState(decision);
  const [savedAt, setSavedAt] = useState<string>();
  const [isWhole, setWhole] = useState(true);
  const confirmation = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => confirmation.current?.focus(), [savedAt]);
  const { busy, error, send } = useRequest();
  if (!answers) return <Decision decision={decision} />;

  const { id, answer, reason, by, policy } = decision;
  const settled = result.executions.filter((execution) => execution.decision === id);
  // One answer to a question with several outcomes is a decision about each.
  const siblings = result.decisions.filter(
    (other) =>
      other.id !== id && !other.kind && other.at === decision.at && other.reason === reason,
  );
  const others = isWhole && !decision.kind ? siblings.map((other) => other.id) : [];
  const mayExcept = policy && answer === 'allow' && outcome !== undefined;
  const toggle = (which: typeof step, name: string): VNode => (
    <button
      type="button"
      class="button"
      aria-expanded={step === which}
      onClick={() => {
        setOpened(decision);
        setSavedAt(undefined);
        setStep(step === which ? undefined : which);
      }}
    >
      {name}
    </button>
  );
  return (
    <div class="stack">
      <Decision decision={decision} />
      {savedAt === decision.at && (
        <p role="status" tabIndex={-1} ref={confirmation}>
          The new answer is recorded.
        </p>
      )}
      <div class="toolbar">
        {mayExcept && toggle('except', 'Make an exception')}
        {toggle('change', policy ? 'Change the policy' : 'Change')}
        {toggle('take-back', 'Take back')}
      </div>
      {step && opened.at !== decision.at && (
        <Note tone="inconclusive">{by} has changed this decision since you opened the form.</Note>
      )}
      {policy && step && step !== 'except' && <PolicyReach settled={settled} />}
      {step && step !== 'except' && !decision.kind && siblings.length > 0 && (
        <label class="tick">
          <input type="checkbox" checked={isWhole} onChange={() => setWhole(!isWhole)} />
          Also for the {counted(siblings.length, 'other outcome')} that this answer covered
        </label>
      )}
      {step === 'except' && mayExcept && (
        <AnswerForm
          subject={`exception ${outcome}`}
          choices={[{ answer: 'forbid', meaning: 'It must not happen.' }]}
          button="Forbid this outcome only"
          record={async (given) => {
            await answers.decide({ ...given, question: outcome });
            setStep(undefined);
          }}
        />
      )}
      {step === 'change' && (
        <AnswerForm
          subject={id}
          choices={CHOICES}
          initial={{ answer, reason, by }}
          asksWhatChanges={!decision.kind}
          button="Record the new answer"
          record={async (given) => {
            const changed = await answers.change(id, { ...given, others });
            setStep(undefined);
            setSavedAt(changed.decision.at);
          }}
        />
      )}
      {step === 'take-back' && (
        <>
          <p class="about">This deletes its file, and what it settled is a question again.</p>
          <Alert text={error} />
          <button
            type="button"
            class="button primary"
            aria-disabled={busy}
            onClick={() =>
              send(async () => {
                for (const one of [...others, id]) await answers.takeBack(one);
              })
            }
          >
            {busy ? 'Deleting…' : 'Delete the decision'}
          </button>
        </>
      )}
    </div>
  );
}

function PolicyReach({ settled }: { settled: ExecutionResult[] }): VNode {
  const outcomes = new Set(settled.map(({ outcome }) => outcome));
  return (
    <Note tone="inconclusive">
      This is a policy. It settles {counted(outcomes.size, 'outcome')} of this run, and any later
      one of the same harm.
    </Note>
  );
}
