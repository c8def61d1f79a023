import type { VNode } from 'preact';
import type { SightingReason } from '../../../../wire/call';
import type { Provenance } from '../../../model/provenance';
import type { RunResult } from '../../../model/result/run';
import { plansLink } from '../links';
import { FoldedCode } from '../parts/code';
import { Facts, ListSection, Row, Section } from '../parts/layout';
import { counted, moment } from '../wording';

const SIGHTINGS: Record<SightingReason, string> = {
  background: 'No request caused it',
  unmarked: 'Part of a request that the test left unmarked',
  ambiguous: 'It could belong to marked or to unmarked work',
  noise: 'It also happens while the stack idles, or is excluded',
};

export function RunView({ result }: { result: RunResult }): VNode {
  const { provenance, bound, audit } = result;
  return (
    <div class="narrow">
      <h1>Run</h1>
      <Section title="Provenance">
        <Origin provenance={provenance} />
        <Facts
          of={[
            ['Run', <code>{result.run}</code>],
            ['Command', `heckler ${result.command}, ${result.state}`],
            ['Digest', result.digest && <code>{result.digest}</code>],
          ]}
        />
        <FoldedCode title="Options in force" text={JSON.stringify(provenance.config, null, 2)} />
      </Section>
      <Section title="Bound">
        <Facts
          of={[
            ['Faults', bound.faults.join(', ')],
            ['Protocols', bound.protocols.join(', ')],
            ['In a plan', bound.maxFaults === 'all' ? 'No limit' : `At most ${bound.maxFaults}`],
            ['Pending', counted(result.pending, 'plan')],
            ['Pruned', counted(result.pruned, 'plan')],
            ['Audit', audit.sampled > 0 && `${audit.differing.length} of ${audit.sampled} differ`],
          ]}
        />
      </Section>
      <ListSection
        title="Tests"
        about="Each fault ran only the test that makes its call."
        items={result.tests ?? []}
        draw={({ name }) => <Row link={plansLink({ search: name })}>{name}</Row>}
      />
      <BlindSpots result={result} />
      <ListSection
        title="Seen but not faulted"
        about="These calls belong to no execution."
        items={result.notFaulted}
        draw={({ from, to, operation, reason, count }) => (
          <Row>
            <span>
              {from} → {to} {operation}
            </span>
            <small>
              {SIGHTINGS[reason]} · {counted(count, 'time')}
            </small>
          </Row>
        )}
      />
    </div>
  );
}

export function Origin({ provenance }: { provenance: Provenance }): VNode {
  const { testCommand, commit, dirty, startedAt, mode, version } = provenance;
  const revision = commit && (
    <>
      <code>{commit.slice(0, 12)}</code>
      {dirty && ' with uncommitted changes'}
    </>
  );
  return (
    <Facts
      of={[
        ['Test', <code>{testCommand}</code>],
        ['Commit', revision ?? 'Not in a git repository'],
        ['Started', moment(startedAt)],
        ['Stack', mode === 'compose' ? 'Docker Compose' : 'Local processes'],
        ['Heckler', version],
      ]}
    />
  );
}

export function BlindSpots({ result }: { result: RunResult }): VNode {
  const unread = result.seen?.notRead ?? [];
  if (unread.length === 0) return <Section title="Not read" about="No unread traffic was seen." />;
  return (
    <ListSection
      title="Not read"
      about="Heckler could not see into these, so their failures were not tried."
      items={unread}
      draw={(what) => <Row>{what}</Row>}
    />
  );
}
