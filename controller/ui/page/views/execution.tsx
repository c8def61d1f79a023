import type { VNode } from 'preact';
import { HEALTHY } from '../../../model/plan';
import type { ExecutionDetail } from '../../../model/result/detail';
import type { ExecutionResult } from '../../../model/result/execution';
import type { RunResult } from '../../../model/result/run';
import { describeFaults } from '../../text/plans';
import { executionLink, questionLink } from '../links';
import { Code, Command, FoldedCode } from '../parts/code';
import { Badge } from '../parts/icon';
import { Absent, ListSection, Note, Row, Section } from '../parts/layout';
import { OutcomeTable } from '../parts/outcome';
import { ChangeableDecision } from '../parts/reconsider';
import { Excuses } from '../parts/excuses';
import { ChangedRows } from '../parts/rows';
import { Comparison } from '../sequence/comparison';
import { useDetails } from '../source/details';
import { duration } from '../wording';

const TEST_RESULTS = {
  passed: 'Test passed',
  failed: 'Test failed',
  'timed-out': 'Test timed out',
  'not-run': 'Screened',
};

export function ExecutionView({ result, id }: { result: RunResult; id: string }): VNode {
  const execution = result.executions.find((candidate) => candidate.id === id);
  const test = result.tests?.find(({ healthy }) => healthy === id);
  if (test) return <HealthyTest result={result} id={id} name={test.name} />;
  if (execution) return <Execution result={result} execution={execution} />;
  return (
    <Absent title="No such execution">
      {result.state === 'running'
        ? 'It has not run yet. It will appear here if this run reaches it.'
        : 'The last run did not include it.'}
    </Absent>
  );
}

function Execution({
  result,
  execution,
}: {
  result: RunResult;
  execution: ExecutionResult;
}): VNode {
  const { id, verdict, test, sentence, customer, flaky, durationMs, replay } = execution;
  const { details, error } = useDetails(result, id);
  const decision = result.decisions.find((made) => made.id === execution.decision);
  const tests = (id === HEALTHY && result.tests) || [];
  const question = result.questions.find((open) => open.id === execution.question);
  return (
    <div class="columns">
      <div class="head stack">
        <div class="badges">
          <Badge state={verdict} />
          {flaky && <Badge state="inconclusive" text="Flaky" />}
          <small>
            {TEST_RESULTS[test]} · {duration(durationMs)} · <code>{id}</code>
          </small>
        </div>
        <h1 class="sentence">{sentence}</h1>
        {execution.testName && <p class="about">In "{execution.testName}"</p>}
        {execution.standIn && (
          <p class="about">
            Only the test's requests were replayed. The test itself ran for{' '}
            <a href={executionLink(execution.standIn)}>{execution.standIn}</a>, which has the same
            outcome.
          </p>
        )}
        <Remarks result={result} execution={execution} />
        {error && <Note tone="inconclusive">{error}</Note>}
      </div>
      <div class="side">
        {details && (
          <Section title="Outcome">
            <OutcomeTable result={result} customer={customer} effects={details.own.effects} />
          </Section>
        )}
        {decision && (
          <Section title="Decision">
            <ChangeableDecision decision={decision} result={result} outcome={execution.outcome} />
          </Section>
        )}
        {question && (
          <a class="button primary" href={questionLink(question.id, id)}>
            Decide on this outcome
          </a>
        )}
        <Section title="Replay">
          <Command text={replay} />
        </Section>
      </div>
      {details && (
        <div class="body">
          <ListSection
            title="Tests"
            about="Each has a healthy execution of its own, with its rows, output and logs."
            items={tests}
            draw={({ name, healthy }) => <Row link={executionLink(healthy)}>{name}</Row>}
          />
          <Section title="Calls" about="Select a call to see its request and reply.">
            <Comparison details={details} />
          </Section>
          <ChangedRows details={details} />
          <Excuses excuses={details.own.excuses} />
          {tests.length === 0 && (
            <Output failedChecks={execution.failedChecks} detail={details.own} />
          )}
        </div>
      )}
    </div>
  );
}

function HealthyTest({ result, id, name }: { result: RunResult; id: string; name: string }): VNode {
  const { details, error } = useDetails(result, id);
  return (
    <div class="narrow">
      <div class="stack">
        <Badge state="healthy" />
        <h1 class="sentence">"{name}" with no fault</h1>
        {error && <Note tone="inconclusive">{error}</Note>}
      </div>
      {details && (
        <>
          <Section title="Calls">
            <Comparison details={details} />
          </Section>
          <ChangedRows details={details} />
          <Output detail={details.own} />
        </>
      )}
    </div>
  );
}

function Remarks({ result, execution }: { result: RunResult; execution: ExecutionResult }): VNode {
  const { id, faults, reasons = [], otherEndings = [], cause } = execution;
  const unfired = faults.filter(({ fired }) => !fired);
  const warnings = result.warnings.filter(({ evidence }) => evidence.execution === id);
  const remarks = [
    ...reasons,
    ...otherEndings,
    ...(unfired.length > 0 ? [`Planned, but not fired: ${describeFaults(unfired)}.`] : []),
    ...warnings.map(({ sentence }) => sentence),
  ];
  return (
    <>
      {remarks.map((remark) => (
        <Note tone="inconclusive">{remark}</Note>
      ))}
      {cause && (
        <p>
          <a href={executionLink(cause)}>A smaller plan</a> fails in the same way.
        </p>
      )}
    </>
  );
}

function Output(props: { failedChecks?: string[]; detail: ExecutionDetail }): VNode {
  const { failedChecks = [] } = props;
  const { testOutput, logs, observations } = props.detail;
  const written = Object.entries(logs).filter(([, log]) => log.trim() !== '');
  return (
    <>
      <Section title="Test output">
        {failedChecks.length > 0 && (
          <Note tone="failed">Failed checks: {failedChecks.join(', ')}</Note>
        )}
        {testOutput ? <Code text={testOutput} /> : <p class="about">The test printed nothing.</p>}
      </Section>
      <Section title="Service logs" about="Only the end of a long log is kept.">
        {written.length === 0 && <p class="about">No service wrote anything.</p>}
        {written.map(([service, log]) => (
          <FoldedCode title={service} text={log} />
        ))}
      </Section>
      {Object.keys(observations).length > 0 && (
        <Section title="Observations">
          {Object.entries(observations).map(([name, records]) => (
            <FoldedCode title={name} text={JSON.stringify(records, null, 2)} />
          ))}
        </Section>
      )}
    </>
  );
}
