import type { VNode } from 'preact';
import type { CaseResult, ControlsResult } from '../../../model/result/decision';
import type { RunResult } from '../../../model/result/run';
import { describeFaults } from '../../text/plans';
import { executionLink } from '../links';
import { Badge } from '../parts/icon';
import { ListSection, PagedList, Row, Section } from '../parts/layout';
import { ChangeableDecision } from '../parts/reconsider';
import { counted } from '../wording';

type Survivor = ControlsResult['survivors'][number];

export function DecisionsView({ result }: { result: RunResult }): VNode {
  const { decisions, controls } = result;
  return (
    <div class="narrow">
      <div class="stack">
        <h1>Decisions</h1>
        {decisions.length === 0 ? (
          <p class="about">None has been recorded. Answering a question records one.</p>
        ) : (
          <PagedList
            items={decisions}
            draw={(decision) => (
              <Row>
                <ChangeableDecision key={decision.id} decision={decision} result={result} />
              </Row>
            )}
          />
        )}
      </div>
      <ListSection
        title="Retained cases"
        about="These plans run first after every change."
        items={casesOf(result)}
        draw={caseRow}
      />
      <Section title="Controls" about={controlsSentence(controls)}>
        {controls.survivors.length > 0 && (
          <PagedList items={controls.survivors} draw={survivorRow} />
        )}
      </Section>
    </div>
  );
}

/** A failure that nobody has decided on is retained from this run on. */
function casesOf({ cases, executions }: RunResult): CaseResult[] {
  const listed = new Set(cases.map(({ execution }) => execution));
  const failures = executions
    .filter(({ id, verdict, cause }) => verdict === 'failed' && !cause && !listed.has(id))
    .map(({ id, verdict, faults }) => ({
      id,
      description: describeFaults(faults),
      state: verdict,
      execution: id,
      decisions: [],
    }));
  return [...cases, ...failures];
}

export function SurvivingControls({ result }: { result: RunResult }): VNode {
  return (
    <ListSection
      title="Surviving controls"
      about="The test's checks accept these wrong observations."
      items={result.controls.survivors.filter(({ waiver }) => waiver === undefined)}
      draw={survivorRow}
    />
  );
}

function controlsSentence(controls: ControlsResult): string {
  const { offered, total, rejected, exempt, waived, survived } = controls;
  if (!offered) return 'The test offers no checks to control, so their strength is not known.';
  return `The test's checks were given ${counted(total, 'wrong observation')}: ${rejected} rejected, ${exempt} exempt by a decision, ${waived} waived, ${survived} survived.`;
}

function survivorRow({ id, change, executions, waiver }: Survivor): VNode {
  return (
    <Row link={executionLink(executions[0] ?? 'healthy')}>
      <span class="badges">
        {waiver === undefined ? (
          <Badge state="failed" text="Survived" />
        ) : (
          <Badge state="allowed" text="Waived" />
        )}
        <small>
          <code>{id}</code>
        </small>
      </span>
      {change}
      {waiver && <small>{waiver}</small>}
    </Row>
  );
}

function caseRow({ description, state, execution }: CaseResult): VNode {
  return (
    <Row link={execution && executionLink(execution)}>
      {state === 'gone' && <Badge state="inconclusive" text="Its call is gone" />}
      {state === 'other-test' && <Badge state="pruned" text="For another test" />}
      {state !== 'gone' && state !== 'other-test' && <Badge state={state} />}
      {description}
    </Row>
  );
}
