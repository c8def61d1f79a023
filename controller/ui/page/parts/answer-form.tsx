import type { ComponentChildren, VNode } from 'preact';
import type { AnswerInput } from '../../../app/decisions/answer-input';
import { useDraft } from '../source/drafts';
import { useRequest } from '../source/request';
import { capitalised } from '../wording';
import { CHANGES } from './decision';
import { Icon } from './icon';
import { Alert } from './layout';

export interface Choice {
  answer: AnswerInput['answer'];
  meaning: string;
}

interface Props {
  /** What is being answered. A half-written answer is kept under it, or under each of them. */
  subject: string | string[];
  choices: Choice[];
  button: string;
  asksWhatChanges?: boolean;
  /** What the form starts with. */
  initial?: Draft;
  record(answer: AnswerInput): Promise<void>;
  children?: ComponentChildren;
}

type Draft = Partial<Record<keyof AnswerInput, string>>;

export const useAnswerDraft = (subject: Props['subject']): ReturnType<typeof useDraft<Draft>> =>
  useDraft<Draft>(...[subject].flat().map((one) => `answer ${one}`));

export function AnswerForm(props: Props): VNode {
  const { subject, choices, button, asksWhatChanges = true, initial, record, children } = props;
  const [draft = initial, setDraft] = useAnswerDraft(subject);
  const { busy, error, send } = useRequest();
  const bound = (name: keyof Draft): object => ({
    name,
    value: draft?.[name] ?? '',
    onInput: ({ currentTarget }: { currentTarget: HTMLInputElement }) =>
      setDraft({ ...draft, [name]: currentTarget.value }),
  });
  const submit = async (): Promise<void> => {
    await record(answerOf({ answer: choices[0]?.answer, ...draft }));
    setDraft(undefined);
  };

  return (
    <form
      class="stack"
      onSubmit={(event) => {
        event.preventDefault();
        send(submit);
      }}
    >
      {choices.length > 1 && (
        <Choices
          choices={choices}
          chosen={draft?.answer}
          choose={(answer) => setDraft({ ...draft, answer })}
        />
      )}
      {children}
      <label class="field">
        Reason
        <input
          {...bound('reason')}
          required
          pattern=".*\S.*"
          autocomplete="off"
          placeholder="Why, in a few words"
        />
      </label>
      <details>
        <summary>More options</summary>
        <div class="stack">
          {asksWhatChanges && (
            <label class="field">
              What must change
              <select {...bound('change')}>
                <option value="">What the answer implies</option>
                {Object.entries(CHANGES).map(([value, name]) => (
                  <option value={value}>{name}</option>
                ))}
              </select>
            </label>
          )}
          <label class="field">
            Decided by
            <input {...bound('by')} placeholder="Your name in git" autocomplete="name" />
          </label>
        </div>
      </details>
      <Alert text={error} />
      <button class="button primary" aria-disabled={busy}>
        {busy ? 'Saving…' : button}
      </button>
    </form>
  );
}

function Choices(props: {
  choices: Choice[];
  chosen?: string;
  choose(answer: string): void;
}): VNode {
  return (
    <div class="choices" role="radiogroup" aria-label="Answer">
      {props.choices.map(({ answer, meaning }) => {
        const state = answer === 'allow' ? 'allowed' : 'forbidden';
        return (
          <label class={`choice tone-${state}`}>
            <input
              type="radio"
              name="answer"
              required
              checked={props.chosen === answer}
              onChange={() => props.choose(answer)}
            />
            <strong>
              {capitalised(answer)} <Icon name={state} />
            </strong>
            <small>{meaning}</small>
          </label>
        );
      })}
    </div>
  );
}

function answerOf(draft: Draft): AnswerInput {
  const given = Object.entries(draft).map(([name, text]) => [name, text?.trim() || undefined]);
  return Object.fromEntries(given) as AnswerInput;
}
