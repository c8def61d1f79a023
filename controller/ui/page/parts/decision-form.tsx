import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { messageOf } from '../../../../wire/errors';
import type { DecisionInput } from '../../../app/decisions/decide';
import type { Question } from '../../../model/result/question';
import { capitalised } from '../wording';
import { CHANGES } from './decision';
import { Icon } from './icon';
import { Note } from './layout';

export function DecisionForm({
  question,
  record,
}: {
  question: Question;
  record: (input: DecisionInput) => Promise<void>;
}): VNode {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const submit = async (form: HTMLFormElement): Promise<void> => {
    setBusy(true);
    setError(undefined);
    try {
      await record(inputOf(question, new FormData(form)));
    } catch (refusal) {
      setError(messageOf(refusal));
    }
    setBusy(false);
  };

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        if (!busy) void submit(event.currentTarget);
      }}
    >
      <div class="choices" role="radiogroup" aria-label="Answer">
        {question.options.map(({ answer, meaning }) => {
          const state = answer === 'allow' ? 'allowed' : 'forbidden';
          return (
            <label class={`choice tone-${state}`}>
              <input type="radio" name="answer" value={answer} required />
              <strong>
                {capitalised(answer)} <Icon name={state} />
              </strong>
              <small>{meaning}</small>
            </label>
          );
        })}
      </div>
      <label class="field">
        Reason
        <input
          name="reason"
          required
          pattern=".*\S.*"
          autocomplete="off"
          placeholder="Why, in a few words"
        />
      </label>
      <details>
        <summary>More options</summary>
        <Particulars question={question} />
      </details>
      <div role="alert" hidden={!error}>
        <Note tone="failed">{error}</Note>
      </div>
      <button class="button primary" aria-disabled={busy}>
        Record the decision
      </button>
    </form>
  );
}

function Particulars({ question }: { question: Question }): VNode {
  return (
    <div class="stack">
      <label class="field">
        What must change
        <select name="change">
          <option value="">What the answer implies</option>
          {Object.entries(CHANGES).map(([value, name]) => (
            <option value={value}>{name}</option>
          ))}
        </select>
      </label>
      <label class="field">
        Decided by
        <input name="by" placeholder="Your name in git" autocomplete="name" />
      </label>
      {question.kinds.length > 1 && (
        <fieldset>
          <legend>Answer for these faults; the others stay open</legend>
          {question.kinds.map((kind) => (
            <label class="tick">
              <input type="checkbox" name="only" value={kind} defaultChecked /> {kind}
            </label>
          ))}
        </fieldset>
      )}
      {question.when.length > 1 && (
        <label class="field">
          Answer only for calls that contain this text
          <input name="call" autocomplete="off" />
        </label>
      )}
    </div>
  );
}

function inputOf({ id, kinds }: Question, form: FormData): DecisionInput {
  const given = (name: string): string | undefined =>
    String(form.get(name) ?? '').trim() || undefined;
  const only = kinds.length > 1 ? form.getAll('only').map(String) : kinds;
  if (only.length === 0) throw new Error('Choose at least one fault to answer for.');
  return {
    question: id,
    answer: given('answer') as DecisionInput['answer'],
    reason: given('reason') ?? '',
    by: given('by'),
    change: given('change') as DecisionInput['change'],
    only: only.length < kinds.length ? only : undefined,
    call: given('call'),
  };
}
