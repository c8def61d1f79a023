import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DecisionResult } from '../../../model/result/decision';
import { useRequest } from '../source/request';
import { useSource } from '../source/source';
import { AnswerForm, type Choice } from './answer-form';
import { Decision } from './decision';
import { Alert } from './layout';

const CHOICES: Choice[] = [
  { answer: 'allow', meaning: 'It is acceptable.' },
  { answer: 'forbid', meaning: 'It must not happen.' },
];

/** A decision, and in the live page the means to change it or take it back. */
export function ChangeableDecision({ decision }: { decision: DecisionResult }): VNode {
  const { answers } = useSource();
  const [step, setStep] = useState<'change' | 'take-back'>();
  const { error, send } = useRequest();
  if (!answers) return <Decision decision={decision} />;

  const toggle = (which: typeof step, name: string): VNode => (
    <button
      type="button"
      class="button"
      aria-expanded={step === which}
      onClick={() => setStep(step === which ? undefined : which)}
    >
      {name}
    </button>
  );
  return (
    <div class="stack">
      <Decision decision={decision} />
      <div class="toolbar">
        {toggle('change', 'Change')}
        {toggle('take-back', 'Take back')}
      </div>
      {step === 'change' && (
        <AnswerForm
          subject={decision.id}
          choices={CHOICES}
          asksWhatChanges={!decision.kind}
          button="Record the new answer"
          record={async (answer) => {
            await answers.change(decision.id, answer);
            setStep(undefined);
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
            onClick={() => send(() => answers.takeBack(decision.id))}
          >
            Delete the decision
          </button>
        </>
      )}
    </div>
  );
}
