import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { ProjectKind } from '../../../model/project-question';
import type { Question } from '../../../model/result/question';
import { KIND_TITLES, ofKind } from '../../text/questions';
import { executionLink } from '../links';
import { useSource } from '../source/source';
import { AnswerForm } from './answer-form';
import { Command } from './code';
import { Section } from './layout';

/** The open blind spots and records. Those of a kind can be answered together. */
export function ProjectQuestions({ questions }: { questions: Question[] }): VNode {
  return (
    <>
      {(['blind-spot', 'records'] as const).map((kind) => (
        <OfOneKind key={kind} kind={kind} questions={ofKind(questions, kind)} />
      ))}
    </>
  );
}

function OfOneKind(props: { kind: ProjectKind; questions: Question[] }): VNode | null {
  const { kind, questions } = props;
  const { answers } = useSource();
  // One that turns up while the form is open was not ticked by anyone.
  const [chosen, setChosen] = useState(questions.map(({ id }) => id));
  const [first] = questions;
  if (!first) return null;
  const ticked = questions.map(({ id }) => id).filter((id) => chosen.includes(id));
  const toggle = (id: string): void =>
    setChosen(ticked.includes(id) ? ticked.filter((other) => other !== id) : [...ticked, id]);
  return (
    <Section title={KIND_TITLES[kind]} count={questions.length}>
      <div class="card stack">
        {questions.map((question) => (
          <div key={question.id} class="matter">
            <label>
              {answers && (
                <input
                  type="checkbox"
                  checked={ticked.includes(question.id)}
                  onChange={() => toggle(question.id)}
                />
              )}
              <span>{question.text}</span>
            </label>
            <Hint question={question} />
          </div>
        ))}
        {answers ? (
          <AnswerForm
            subject={kind}
            choices={first.options}
            button={`Answer ${ticked.length} of ${questions.length}`}
            asksWhatChanges={false}
            record={async (answer) => {
              if (ticked.length === 0) throw new Error('Tick at least one to answer for.');
              await answers.project({ ...answer, questions: ticked });
            }}
          />
        ) : (
          <Command text={`heckler decide --kind ${kind} allow --reason "..."`} />
        )}
      </div>
    </Section>
  );
}

function Hint({ question }: { question: Question }): VNode {
  const { id, remedy, executions } = question;
  return (
    <small>
      {remedy} {executions[0] && <a href={executionLink(executions[0])}>See an example.</a>}{' '}
      <code>{id}</code>
    </small>
  );
}
