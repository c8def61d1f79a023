import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { DecisionInput } from '../../../app/decisions/decide';
import { groupBy } from '../../../model/group';
import type { ExecutionResult } from '../../../model/result/execution';
import type { Question } from '../../../model/result/question';
import { describeFaults } from '../../text/plans';
import { useDraft } from '../source/drafts';
import { counted } from '../wording';
import { AnswerForm } from './answer-form';
import { Note } from './layout';

interface Props {
  /** The id that the question had when it was opened. */
  subject: string;
  question: Question;
  /** Those that are still open. */
  executions: ExecutionResult[];
  /** The one that the reader came from. */
  viewed?: string;
  record(input: DecisionInput): Promise<void>;
}

/** Records an answer for exactly the faults that are shown and ticked. */
export function QuestionForm(props: Props): VNode {
  const { subject, question, executions, viewed, record } = props;
  const [opened] = useState(question.executions);
  const gone = opened.filter((id) => !question.executions.includes(id)).length;
  const added = question.executions.length - (opened.length - gone);
  // A fault that turns up while the form is open was not ticked by anyone.
  const [atFirst] = useState(viewed ? [viewed] : question.executions);
  const [chosen, setChosen] = useDraft<string[]>(`faults ${subject} ${viewed ?? ''}`);
  const ticked = (chosen ?? atFirst).filter((id) => question.executions.includes(id));
  const isPlain = executions.length === 1 && ticked.length === 1;
  return (
    <AnswerForm
      subject={[subject, ...executions.map(({ outcome }) => outcome)]}
      choices={question.options}
      button="Record the decision"
      record={async (answer) => {
        if (ticked.length === 0) throw new Error('Tick at least one fault to answer for.');
        await record({ ...answer, question: question.id, executions: ticked });
        setChosen(undefined);
      }}
    >
      {gone + added > 0 && (
        <Note tone="inconclusive">
          Since you opened this question,{' '}
          {gone > 0 && `someone has answered for ${counted(gone, 'fault')}`}
          {gone > 0 && added > 0 && ', and '}
          {added > 0 && `it has gained ${counted(added, 'fault')}, which you have not ticked`}.
        </Note>
      )}
      {!isPlain && <FaultTicks executions={executions} ticked={ticked} tick={setChosen} />}
    </AnswerForm>
  );
}

function FaultTicks(props: {
  executions: ExecutionResult[];
  ticked: string[];
  tick(ids: string[]): void;
}): VNode {
  const { executions, ticked, tick } = props;
  const areAllTicked = ticked.length === executions.length;
  const toggle = (id: string): void =>
    tick(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  return (
    <fieldset class="faults">
      <legend>
        Answer for these faults; the others stay open.{' '}
        <button
          type="button"
          class="link"
          onClick={() => tick(areAllTicked ? [] : executions.map(({ id }) => id))}
        >
          {areAllTicked ? 'Tick none' : 'Tick all'}
        </button>
      </legend>
      {[...groupBy(executions, placeOf)].map(([place, group]) => (
        <div key={place} role="group" aria-label={place}>
          <small>{place}</small>
          {group.map(({ id, faults: [first, ...further] }) => (
            <label key={id} class="tick">
              <input type="checkbox" checked={ticked.includes(id)} onChange={() => toggle(id)} />
              {first?.kind}
              {further.length > 0 && ` and ${describeFaults(further)}`}
            </label>
          ))}
        </div>
      ))}
    </fieldset>
  );
}

function placeOf({ faults: [first], testName }: ExecutionResult): string {
  return `${first?.from} → ${first?.to} ${first?.label}${testName ? `, in "${testName}"` : ''}`;
}
