import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Answered } from '../../../app/decisions/decide';
import type { Question } from '../../../model/result/question';
import type { RunResult } from '../../../model/result/run';
import { describeFaults } from '../../text/plans';
import { executionLink, questionLink } from '../links';
import { Command } from '../parts/code';
import { Decision } from '../parts/decision';
import { DecisionForm } from '../parts/decision-form';
import { Icon } from '../parts/icon';
import { Absent, Note, Section } from '../parts/layout';
import { OutcomeTable } from '../parts/outcome';
import { Comparison } from '../sequence/comparison';
import { useDetails } from '../source/details';
import { useSource } from '../source/source';
import { capitalised, counted } from '../wording';
import { QuestionBadge } from './overview';

const WAYS_SHOWN = 4;

export function QuestionView({ result, id }: { result: RunResult; id: string }): VNode {
  const { decide } = useSource();
  const [recorded, setRecorded] = useState<Answered>();
  const index = result.questions.findIndex((open) => open.id === id);
  const question = result.questions[index];
  if (recorded) {
    return (
      <Receipt
        {...recorded}
        result={result}
        rest={question}
        onRest={() => setRecorded(undefined)}
      />
    );
  }
  if (!question) {
    return (
      <Absent title="This question is not open">
        It has been <a href="#/decisions">decided</a>, or its outcome did not occur in the last run.
      </Absent>
    );
  }
  return (
    <div class="columns">
      <div class="head stack">
        <div class="badges">
          <QuestionBadge testFailed={question.testFailed} />
          <Pager questions={result.questions} index={index} />
        </div>
        <h1 class="sentence">{question.text}</h1>
        <Ways when={question.when} />
      </div>
      <div class="side">
        <OutcomeTable result={result} customer={question.customer} effects={question.effects} />
        <Section title="Your decision">
          {decide ? (
            <DecisionForm
              question={question}
              record={async (input) => setRecorded(await decide(input))}
            />
          ) : (
            <Commands question={question} />
          )}
        </Section>
      </div>
      <div class="body">
        <Evidence result={result} question={question} />
      </div>
    </div>
  );
}

function Pager({ questions, index }: { questions: Question[]; index: number }): VNode {
  const step = (by: number, name: string): VNode | undefined => {
    const other = questions[index + by];
    return (
      other && (
        <a class="icon-button" href={questionLink(other.id)} aria-label={name}>
          <Icon name={by < 0 ? 'back' : 'next'} />
        </a>
      )
    );
  };
  return (
    <span class="pager">
      {step(-1, 'Previous question')}
      Question {index + 1} of {questions.length}
      {step(1, 'Next question')}
    </span>
  );
}

function Ways({ when }: { when: string[] }): VNode {
  const list = (ways: string[]): VNode => (
    <ul class="ways">
      {ways.map((way) => (
        <li>
          <Icon name="fault" />
          <span>When {way}</span>
        </li>
      ))}
    </ul>
  );
  const rest = when.slice(WAYS_SHOWN);
  return (
    <div>
      {list(when.slice(0, WAYS_SHOWN))}
      {rest.length > 0 && (
        <details>
          <summary>{counted(rest.length, 'other way')}</summary>
          {list(rest)}
        </details>
      )}
    </div>
  );
}

function Commands({ question }: { question: Question }): VNode {
  return (
    <div class="stack">
      {question.options.map(({ answer, meaning, command }) => (
        <>
          <p>
            <strong>{capitalised(answer)}.</strong> {meaning}
          </p>
          <Command text={command} />
        </>
      ))}
      <p class="about">
        This is a saved report. To decide in the page, run <code>heckler view</code>.
      </p>
    </div>
  );
}

function Evidence({ result, question }: { result: RunResult; question: Question }): VNode {
  const [chosen, setChosen] = useState('');
  const ids = new Set(question.executions);
  const id = ids.has(chosen) ? chosen : (question.executions[0] ?? '');
  const { details, error } = useDetails(result, id);
  return (
    <Section title="Evidence">
      <div class="toolbar evidence">
        {ids.size > 1 && (
          <select
            aria-label="Execution"
            value={id}
            onChange={(event) => setChosen(event.currentTarget.value)}
          >
            {result.executions
              .filter((execution) => ids.has(execution.id))
              .map((execution) => (
                <option value={execution.id}>{describeFaults(execution.faults)}</option>
              ))}
          </select>
        )}
        {ids.size === 1 && <span class="about">Select a call to see its request and reply.</span>}
        <a href={executionLink(id)}>Open the execution</a>
      </div>
      {error && <Note tone="inconclusive">{error}</Note>}
      {details && <Comparison key={id} details={details} />}
    </Section>
  );
}

function Receipt(props: Answered & { rest?: Question; onRest: () => void }): VNode {
  const { decision, cautions, result, rest, onRest } = props;
  const next = result.questions[0];
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="narrow stack">
      <h1 ref={heading} tabIndex={-1}>
        Decision recorded
      </h1>
      <div class="card">
        <Decision decision={decision} />
      </div>
      {cautions.map((caution) => (
        <Note tone="inconclusive">{caution}</Note>
      ))}
      {rest && (
        <button type="button" class="button primary" onClick={onRest}>
          Answer the rest of this question
        </button>
      )}
      {!rest && next && (
        <a class="button primary" href={questionLink(next.id)}>
          Next question ({result.questions.length} open)
        </a>
      )}
      {!next && (
        <>
          <p>No question is open. Next:</p>
          <Command text={result.next} />
        </>
      )}
    </div>
  );
}
