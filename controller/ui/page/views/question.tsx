import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import type { Answered } from '../../../app/decisions/decide';
import type { ExecutionResult } from '../../../model/result/execution';
import type { Question } from '../../../model/result/question';
import type { RunResult } from '../../../model/result/run';
import { earlierAnswer } from '../../text/earlier-answer';
import { describeFaults } from '../../text/plans';
import { testsPhrase } from '../../text/tests';
import { executionLink, questionLink } from '../links';
import { Command } from '../parts/code';
import { Icon } from '../parts/icon';
import { Note, Section } from '../parts/layout';
import { OutcomeTable } from '../parts/outcome';
import { ProjectQuestions } from '../parts/project-questions';
import { QuestionForm } from '../parts/question-form';
import { Excuses } from '../parts/excuses';
import { ChangedRows } from '../parts/rows';
import { Comparison } from '../sequence/comparison';
import { useDetails } from '../source/details';
import { useSource } from '../source/source';
import { capitalised, counted } from '../wording';
import { AnsweredQuestion, Receipt } from './answered';
import { QuestionBadges } from './overview';

const WAYS_SHOWN = 4;

interface Props {
  result: RunResult;
  id: string;
  /** The execution that the reader came from. */
  viewed: string | null;
}

export function QuestionView({ result, id, viewed: linked }: Props): VNode {
  const { answers } = useSource();
  const [recorded, setRecorded] = useState<Answered>();
  const question = useQuestion(result, id);
  const index = result.questions.findIndex((open) => open === question);
  if (recorded && result.decisions.some((made) => made.id === recorded.decision.id)) {
    return (
      <Receipt
        {...recorded}
        result={result}
        rest={question}
        onRest={() => setRecorded(undefined)}
      />
    );
  }
  if (!question) return <AnsweredQuestion result={result} id={id} />;
  if (question.kind !== 'outcome') {
    return (
      <div class="narrow">
        <Pager questions={result.questions} index={index} />
        <h1 class="sentence">{question.text}</h1>
        <ProjectQuestions questions={[question]} />
      </div>
    );
  }

  const byId = new Map(result.executions.map((execution) => [execution.id, execution]));
  const executions = question.executions.flatMap((execution) => byId.get(execution) ?? []);
  const viewed = question.executions.find((execution) => execution === linked);
  return (
    <div class="columns">
      <div class="head stack">
        <div class="badges">
          <QuestionBadges question={question} />
          <Pager questions={result.questions} index={index} />
        </div>
        <h1 class="sentence">{question.text}</h1>
        {question.also && (
          <details open>
            <summary>{question.cause} An answer is also about these outcomes:</summary>
            <ul class="ways">
              {question.also.map((title) => (
                <li>{title}</li>
              ))}
            </ul>
          </details>
        )}
        <Ways when={question.when} />
        {question.tests && <p class="about">In {testsPhrase(question.tests)}</p>}
        {question.earlier?.map((earlier) => (
          <p class="about">{earlierAnswer(earlier)}</p>
        ))}
      </div>
      <div class="side">
        <OutcomeTable result={result} customer={question.customer} effects={question.effects} />
        <Section title="Your decision">
          {answers ? (
            <QuestionForm
              subject={id}
              question={question}
              executions={executions}
              viewed={viewed}
              record={async (input) => setRecorded(await answers.decide(input))}
            />
          ) : (
            <Commands question={question} />
          )}
        </Section>
      </div>
      <div class="body">
        <Evidence result={result} executions={executions} viewed={viewed} />
      </div>
    </div>
  );
}

/** A question takes the id of one of its outcomes, and so gets another when that one is answered. */
function useQuestion({ questions, executions }: RunResult, id: string): Question | undefined {
  const shown = useRef<string[]>([]);
  const own = executions.filter(({ outcome }) => outcome === id).map((execution) => execution.id);
  const known = new Set([...shown.current, ...own]);
  const question =
    questions.find((open) => open.id === id) ??
    questions.find(
      (open) => open.kind === 'outcome' && open.executions.some((one) => known.has(one)),
    );
  if (question?.kind === 'outcome') shown.current = question.executions;
  return question;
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

function Evidence(props: {
  result: RunResult;
  executions: ExecutionResult[];
  viewed?: string;
}): VNode {
  const { result, executions, viewed } = props;
  const [chosen, setChosen] = useState(viewed);
  const id = (executions.find((execution) => execution.id === chosen) ?? executions[0])?.id ?? '';
  const { details, error } = useDetails(result, id);
  return (
    <>
      <Section title="Evidence">
        <div class="toolbar evidence">
          {executions.length > 1 ? (
            <select
              aria-label="Execution"
              value={id}
              onChange={(event) => setChosen(event.currentTarget.value)}
            >
              {executions.map(({ id, faults, testName }) => (
                <option value={id}>
                  {describeFaults(faults)}
                  {testName && `, in "${testName}"`}
                </option>
              ))}
            </select>
          ) : (
            <span class="about">Select a call to see its request and reply.</span>
          )}
          <a href={executionLink(id)}>Open the execution</a>
        </div>
        {error && <Note tone="inconclusive">{error}</Note>}
        {details && <Comparison key={id} details={details} />}
      </Section>
      <ChangedRows details={details} />
      <Excuses excuses={details?.own.excuses} />
    </>
  );
}
