import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Answered } from '../../../app/decisions/decide';
import type { Question } from '../../../model/result/question';
import type { RunResult } from '../../../model/result/run';
import { describeFaults } from '../../text/plans';
import { executionLink, questionLink } from '../links';
import { useAnswerDraft } from '../parts/answer-form';
import { Command } from '../parts/code';
import { Absent, ListSection, Note, Row } from '../parts/layout';
import { ChangeableDecision } from '../parts/reconsider';

/** Where the link to a question leads once it is no longer open. */
export function AnsweredQuestion({ result, id }: { result: RunResult; id: string }): VNode {
  const [draft] = useAnswerDraft(id);
  const executions = result.executions.filter(({ outcome }) => outcome === id);
  const applied = new Set(executions.map(({ decision }) => decision));
  const decisions = result.decisions.filter((made) => made.question === id || applied.has(made.id));
  if (decisions.length === 0) {
    return <Absent title="No such question">Its outcome did not occur in the last run.</Absent>;
  }
  return (
    <div class="narrow">
      <div class="stack">
        <h1>This question has been answered</h1>
        {draft?.reason && (
          <Note tone="inconclusive">
            {decisions[0]?.by} answered it while you were writing, so yours was not recorded. You
            had written: {draft.reason}
          </Note>
        )}
        {decisions.map((decision) => (
          <div key={decision.id} class="card">
            <ChangeableDecision decision={decision} result={result} outcome={id} />
          </div>
        ))}
      </div>
      <ListSection
        title="Evidence"
        items={executions}
        draw={({ id, faults }) => <Row link={executionLink(id)}>{describeFaults(faults)}</Row>}
      />
    </div>
  );
}

export function Receipt(props: Answered & { rest?: Question; onRest: () => void }): VNode {
  const { decision, others, cautions, result, rest, onRest } = props;
  const current = result.decisions.filter(({ id }) =>
    [decision, ...others].some((it) => it.id === id),
  );
  // Advice on an answer is out of date once that has been changed.
  const advice = current.some(({ id, at }) => id === decision.id && at === decision.at)
    ? cautions
    : [];
  const next = result.questions[0];
  const heading = useRef<HTMLHeadingElement>(null);
  useLayoutEffect(() => heading.current?.focus(), []);
  return (
    <div class="narrow stack">
      <h1 ref={heading} tabIndex={-1}>
        Decision recorded
      </h1>
      {current.map((made) => (
        <div key={made.id} class="card">
          <ChangeableDecision decision={made} result={result} />
        </div>
      ))}
      {advice.map((caution) => (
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
