// Work that the test sets off and does not wait for. These runs mostly sleep, so they go side by side.
import { join } from 'node:path';
import { copyProject, heckler, repository } from '../support/heckler';
import { describeWith, python } from '../support/requires';

const ENV = {
  PYTHON: python,
  POSTGRES_SCRIPT: join(repository, 'test/compat/fixtures/store/postgres.js'),
};
const LIMIT_MS = 300_000;

/** `steps` are the test's requests: see visit.js. It checks nothing, and ends with the last reply. */
async function explore(flags, steps, env = {}) {
  const root = copyProject('test/fixtures/late-work');
  const args = ['run', '--json', '--workers', '1', ...flags.split(' '), '--', 'node', 'visit.js'];
  const { json } = await heckler(root, [...args, ...steps.split(' ')], { env: { ...ENV, ...env } });
  expect(json.error).toBeUndefined();
  const [healthy, ...faulted] = json.executions;
  const operationOf = (id) => healthy.calls.find((call) => call.id === id)?.operation ?? 'entry';
  return {
    ...json,
    tree: healthy.calls.map(({ parent, operation }) => `${operationOf(parent)} > ${operation}`),
    results: Object.fromEntries(
      faulted.map(({ faults: [{ operation, kind }], harm, verdict }) => [
        `${operation} [${kind}]`,
        verdict === 'question' ? harm : verdict,
      ]),
    ),
  };
}

const concurrently = (title, body) => test.concurrent(title, body, LIMIT_MS);

describe('with no queue', () => {
  concurrently(
    'mail that leaves 0.02, 1.2 and 3 s after the reply is seen, and a slow poller is not',
    async () => {
      const run = await explore('--faults error --operation *last', '+POST/timers', {
        HEARTBEAT_MS: '3500',
      });
      expect(run.tree).toEqual(['entry > POST /soon', 'entry > POST /later', 'entry > POST /last']);
      expect(run.results).toEqual({ 'POST /last [error]': 'silent-loss' });
    },
  );

  concurrently(
    "an unmarked request's timer stays unfaulted, while the test waits in a request",
    async () => {
      const run = await explore('--faults duplicate', 'POST/signups +POST/reviews GET/thanked');
      expect(run.results).toEqual({ 'POST /thanks [duplicate]': 'doubled' });
    },
  );

  concurrently('mail on a 6 s timer is faulted, and a poller as slow is not', async () => {
    const run = await explore('--faults error --watch-limit 13s', '+POST/undoable', {
      HEARTBEAT_MS: '5000',
    });
    expect(run.results).toEqual({ 'POST /confirmation [error]': 'silent-loss' });
    expect(run.bound.sentence).toMatch(/timers and retries within 13 s$/);
  });

  concurrently("a request's own call is faulted, though a poller makes it too", async () => {
    const run = await explore('--faults error --idle 2s', '+POST/quotes', { RATE_MS: '1500' });
    expect(run.tree).toEqual(['entry > POST /rate']);
    expect(Object.keys(run.results)).toEqual(['POST /rate [error]']);
  });

  concurrently('a retry that comes 7 s after its execution has that execution redone', async () => {
    const run = await explore('--faults error --watch-limit 10s', '+POST/invoices', {
      RETRY_MS: '7000',
    });
    expect(run.results).toEqual({ 'POST /invoice [error]': 'recovered' });
  });

  for (const poll of ['+GET/export', 'GET/export']) {
    concurrently(
      `a webhook belongs to its request, while the test polls with ${poll}`,
      async () => {
        const run = await explore('--faults error', `+POST/exports${` ${poll}`.repeat(6)}`);
        expect(run.results).toEqual({ 'POST /exported [error]': 'silent-loss' });
        // A sentence names its request only where several are marked.
        expect(run.questions[0].text).toMatch(/a success( for POST \/exports)?, with no/);
      },
    );
  }

  concurrently('a webhook is repeated by default, and a refused one is waited for', async () => {
    const run = await explore('--operation *hooks', '+POST/payments');
    expect(run.tree).toEqual([
      'entry > POST /charges',
      'POST /charges > POST /hooks',
      'POST /hooks > POST /receipt',
    ]);
    expect(run.results).toMatchObject({
      'POST /hooks [duplicate]': 'doubled',
      'POST /hooks [error]': 'recovered',
      'POST /hooks [reply-lost]': 'doubled',
    });
  });

  concurrently('a read that comes before a retry is no wrong reply', async () => {
    const run = await explore('--faults error', 'POST/returns GET/label');
    expect(run.results).toEqual({ 'POST /label [error]': 'recovered' });
  });

  concurrently('a read that comes after the retry is held to the healthy one', async () => {
    const steps = 'POST/returns GET/label 3500 GET/final-label';
    const run = await explore('--faults error', steps, { LABEL_AFTER_RETRY: 'lost' });
    expect(run.results).toEqual({ 'POST /label [error]': 'wrong-reply' });
    expect(run.questions[0].text).toMatch(/GET \/final-label, with label "lost" instead of "sent"/);
  });

  concurrently(
    'a retry that comes after its execution has ended has that execution redone',
    async () => {
      const run = await explore('--faults error', '+POST/invoices');
      expect(run.results).toEqual({ 'POST /invoice [error]': 'recovered' });
    },
  );
});

describeWith(['redis-server'], 'on Redis', () => {
  concurrently("BullMQ's jobs, a list's items and published messages are followed", async () => {
    const flags = '--config redis.yaml --faults error,duplicate --operation *receipt*';
    const run = await explore(flags, 'POST/orders POST/parcels POST/news POST/reminders');
    expect(run.tree.toSorted()).toEqual([
      'LPUSH parcels > deliver the job parcels',
      'PUBLISH news > deliver a message on news',
      'deliver a message on news > POST /news',
      'deliver the job parcels > POST /parcel',
      'deliver the job receipts > POST /receipt',
      'entry > LPUSH parcels',
      'entry > PUBLISH news',
      'entry > queue the job receipts',
      'entry > queue the job reminders',
      'queue the job receipts > deliver the job receipts',
    ]);
    expect(run.results).toMatchObject({
      'queue the job receipts [error]': 'silent-loss',
      'POST /receipt [error]': 'recovered',
      'deliver the job receipts [duplicate]': 'doubled',
    });
    expect(run.questions.filter(({ kind }) => kind === 'blind-spot')).toMatchObject([
      { about: { type: 'waiting-job', name: expect.stringContaining('reminders') } },
    ]);
  });

  concurrently('a retried push or lock is warned of, and a plain SET is not', async () => {
    const flags = '--config redis.yaml --faults reply-lost --service redis';
    const { results, warnings } = await explore(flags, 'POST/visits POST/locks POST/parcels');
    expect(results['SET visited [reply-lost]']).toBe('recovered');
    const retried = warnings.filter(({ rule }) => rule === 'unsafe-retry');
    expect(retried.map(({ sentence }) => /redis (\w+ \w+)/.exec(sentence)[1]).sort()).toEqual([
      'LPUSH parcels',
      'SET lock',
    ]);
  });

  concurrently("a stream's entries are followed to its consumer group", async () => {
    const run = await explore('--config redis.yaml --faults error,duplicate', 'POST/gifts');
    expect(run.tree).toEqual([
      'entry > XADD gifts',
      'XADD gifts > deliver the job gifts',
      'deliver the job gifts > POST /thanks',
    ]);
    expect(run.results).toMatchObject({
      'XADD gifts [error]': 'silent-loss',
      'POST /thanks [error]': 'recovered',
      'deliver the job gifts [duplicate]': 'doubled',
    });
  });
});

describeWith(['redis-server', 'python:celery', 'python:rq'], 'in Python', () => {
  concurrently("Celery's and RQ's jobs are followed", async () => {
    const flags =
      '--config python.yaml --faults error,duplicate --operation *receipt --operation deliver*';
    const run = await explore(flags, '+POST/orders +POST/invoices');
    expect(run.tree.toSorted()).toEqual([
      'deliver the job invoices > POST /invoice',
      'deliver the job receipt > POST /receipt',
      'entry > queue the job invoices/tasks.invoice',
      'entry > queue the job receipt',
      'queue the job invoices/tasks.invoice > deliver the job invoices',
      'queue the job receipt > deliver the job receipt',
    ]);
    expect(run.results).toMatchObject({
      'queue the job receipt [error]': 'silent-loss',
      'POST /receipt [error]': 'recovered',
      'deliver the job receipt [duplicate]': 'doubled',
      'deliver the job invoices [duplicate]': 'doubled',
    });
  });
});

describeWith(['postgres', 'initdb'], 'in a PostgreSQL table', () => {
  concurrently("a polling worker's jobs are followed, and its polls are not", async () => {
    const flags = '--config table.yaml --faults error,duplicate --operation *letter*';
    const run = await explore(flags, '+POST/letters', { POLL_MS: '400' });
    expect(run.tree.toSorted()).toEqual([
      'deliver the job letter_jobs > POST /letter',
      'entry > NOTIFY letters',
      'entry > queue the job letter_jobs (INSERT INTO letter_jobs)',
      'queue the job letter_jobs (INSERT INTO letter_jobs) > deliver the job letter_jobs',
    ]);
    expect(run.results).toMatchObject({
      'queue the job letter_jobs (INSERT INTO letter_jobs) [error]': 'silent-loss',
      'POST /letter [error]': 'recovered',
      'deliver the job letter_jobs [duplicate]': 'doubled',
    });
  });

  concurrently("a listening worker's job can be repeated", async () => {
    const run = await explore(
      '--config table.yaml --faults duplicate --service db',
      '+POST/letters',
    );
    expect(run.tree).toContain('NOTIFY letters > deliver a message on letters');
    expect(run.results).toEqual({ 'deliver the job letter_jobs [duplicate]': 'doubled' });
  });
});
