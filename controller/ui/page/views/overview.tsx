import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { HARMS } from '../../../model/difference';
import type { Finding, Question } from '../../../model/result/question';
import type { RunResult, RunStatus } from '../../../model/result/run';
import { ofKind } from '../../text/questions';
import { testsPhrase } from '../../text/tests';
import { plansOf, type PlanState, STATUS_NAMES } from '../../text/plans';
import { executionLink, questionLink } from '../links';
import { Code, Command } from '../parts/code';
import { Badge, Icon } from '../parts/icon';
import { ListSection, Note, Row, Section } from '../parts/layout';
import { Offer } from '../parts/offer';
import { ProjectQuestions } from '../parts/project-questions';
import { ServiceMap } from '../parts/service-map';
import { Tally } from '../parts/tally';
import { counted } from '../wording';
import { SurvivingControls } from './decisions';
import { BlindSpots, Origin } from './run';

const TONES: Record<RunStatus, PlanState> = {
  error: 'inconclusive',
  failed: 'failed',
  'needs-decision': 'question',
  incomplete: 'pending',
  passed: 'recovered',
};

const FINDING_NAMES = { forbidden: 'Forbidden', failed: 'Test failed', crash: 'Service crashed' };

export function Overview({ result }: { result: RunResult }): VNode {
  const plans = useMemo(() => plansOf(result), [result]);
  const { state, status, error } = result;
  const questions = ofKind(result.questions, 'outcome');
  const tone = state === 'running' ? 'pending' : TONES[status];
  // A failure that nobody has decided on is listed once, as its question.
  const findings = result.findings.filter(
    ({ type, question }) => type !== 'failed' || !questions.some(({ id }) => id === question),
  );
  const isNew = ({ executions }: Finding | Question): boolean =>
    executions.some((id) => result.baseline?.new.includes(id));
  const worst = worstOf(findings, questions);
  return (
    <div class="columns">
      <div class="head stack">
        <h1 class={`verdict tone-${tone}`}>
          <Icon name={tone} />
          {state === 'running' ? 'Running' : STATUS_NAMES[status]}
        </h1>
        {worst && (
          <p class="lead">
            <a href={worst.link}>{worst.text}</a>
          </p>
        )}
        <p class={worst ? undefined : 'lead'}>{result.headline}</p>
        <p class="about">Bound: {result.bound.sentence}.</p>
        {error && <Note tone="inconclusive">{error.next}</Note>}
        {error?.detail && <Code text={error.detail} />}
        <Tally plans={plans} />
      </div>
      <div class="body">
        <ListSection title="Findings" items={findings} draw={(it) => findingRow(it, isNew(it))} />
        {result.offer && <Offer offer={result.offer} />}
        <ProjectQuestions questions={result.questions} />
        <ListSection
          title="Open questions"
          about="Nobody has said whether these outcomes are acceptable. Worst first."
          items={questions}
          draw={(it) => questionRow(it, isNew(it))}
        />
        <ListSection
          title="Repaired since the baseline"
          items={result.baseline?.repaired ?? []}
          draw={(sentence) => <Row>{sentence}</Row>}
        />
        <SurvivingControls result={result} />
        <Doubts result={result} />
      </div>
      <div class="side last">
        <Section title="Services">
          <ServiceMap result={result} plans={plans} />
        </Section>
        <BlindSpots result={result} />
        {state !== 'running' && (
          <Section title="Next">
            <Command text={result.next} />
          </Section>
        )}
        <Section title="This run">
          <Origin provenance={result.provenance} />
        </Section>
      </div>
    </div>
  );
}

/** A forbidden outcome leads only where no open question has a worse harm. */
function worstOf(
  [finding]: Finding[],
  [question]: Question[],
): { text: string; link: string } | undefined {
  const rankOf = ({ harm }: Finding | Question): number =>
    harm ? HARMS.indexOf(harm) : HARMS.length;
  if (!finding || (question && rankOf(question) < rankOf(finding)))
    return question && { text: question.text, link: questionLink(question.id) };
  const link = executionLink(finding.executions[0] ?? '');
  return { text: finding.title ?? finding.sentence, link };
}

function findingRow(
  { type, sentence, title, when, tests, executions, flaky }: Finding,
  isNew: boolean,
): VNode {
  return (
    <Row link={executionLink(executions[0] ?? '')}>
      <span class="badges">
        <Badge state={type === 'forbidden' ? type : 'failed'} text={FINDING_NAMES[type]} />
        {isNew && <Badge state="failed" text="New" />}
        {flaky && <Badge state="inconclusive" text="Flaky" />}
        <small>{counted(executions.length, 'execution')}</small>
      </span>
      <strong>{title ?? sentence}</strong>
      {title && <small>When {when}</small>}
      {tests && <small>In {testsPhrase(tests)}</small>}
    </Row>
  );
}

function questionRow(question: Question, isNew: boolean): VNode {
  const { id, text, when, tests } = question;
  return (
    <Row link={questionLink(id)}>
      <strong>{text}</strong>
      <small>
        When {when[0]}
        {when.length > 1 && ` (and ${counted(when.length - 1, 'other way')})`}
      </small>
      <span class="badges">
        {isNew && <Badge state="failed" text="New" />}
        <QuestionBadges question={question} />
        {tests && <small>In {testsPhrase(tests)}</small>}
      </span>
    </Row>
  );
}

export function QuestionBadges({ question }: { question: Question }): VNode {
  return (
    <>
      {question.testFailed ? (
        <Badge state="failed" text="Test failed" />
      ) : (
        <Badge state="question" text="Test passed" />
      )}
      {question.flaky && <Badge state="inconclusive" text="Flaky" />}
    </>
  );
}

/** What weakens the verdict, or deserves a look whatever it is. */
function Doubts({ result }: { result: RunResult }): VNode {
  const sentences = [
    ...(result.mustBeTried ?? []).map(({ text, remedy }) => ({
      sentence: `${text} It was decided that this must be tried. ${remedy}`,
      link: '#/decisions',
    })),
    ...result.notices.map((sentence) => ({ sentence, link: undefined })),
    ...result.decisions.flatMap(({ problem }) =>
      problem ? [{ sentence: problem.sentence, link: '#/decisions' }] : [],
    ),
    ...result.cases
      .filter(({ state }) => state === 'gone')
      .map(({ description }) => ({
        sentence: `A retained case's call no longer happens: ${description}`,
        link: '#/decisions',
      })),
    ...result.audit.differing.map(({ execution, standIn }) => ({
      sentence: `Pruned plan ${execution} ended differently from ${standIn}, which stood for it.`,
      link: executionLink(execution),
    })),
  ];
  return (
    <>
      <ListSection
        title="Inconclusive"
        items={result.executions.filter(({ verdict }) => verdict === 'inconclusive')}
        draw={({ id, sentence }) => <Row link={executionLink(id)}>{sentence}</Row>}
      />
      <ListSection
        title="Warnings"
        items={result.warnings}
        draw={({ sentence, rule, evidence }) => (
          <Row link={executionLink(evidence.execution)}>
            {sentence} <small>{rule}</small>
          </Row>
        )}
      />
      <ListSection
        title="Notices"
        items={sentences}
        draw={({ sentence, link }) => <Row link={link}>{sentence}</Row>}
      />
    </>
  );
}
