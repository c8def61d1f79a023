// Each queue library for real, with no config. These runs mostly sleep, so they go side by side.
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler, repository, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

const LATE_WORK = join(repository, 'test/fixtures/late-work');
/** pg-boss and Graphile Worker need a newer Node than Heckler does. */
const NODE = process.env.HECKLER_TEST_NODE24 ?? 'HECKLER_TEST_NODE24';

/** Each path is `library`, or `library/later` for a job that is due in an hour. */
async function explore(store, paths, flags, env = {}) {
  const DATA = scratch();
  chmodSync(DATA, 0o777);
  const args = ['run', '--json', '--workers', '1', '--no-tls', '--no-screen', ...flags.split(' ')];
  const steps = paths.map((path) => `+POST/${path}`);
  const { json } = await heckler(
    copyProject('test/fixtures/queues'),
    [...args, '--', 'node', join(LATE_WORK, 'visit.js'), ...steps],
    {
      env: {
        ...{ DATA, LATE_WORK, NODE: process.execPath, STORE_KIND: store },
        SERVE: join(repository, 'test/fixtures/ledger/serve.sh'),
        QUEUES: [...new Set(paths.map((path) => path.split('/')[0]))].join(),
        ...env,
      },
    },
  );
  expect(json.error).toBeUndefined();
  const [healthy, ...faulted] = json.executions;
  const results = faulted.map(({ faults: [{ operation, kind }], harm, verdict }) => {
    return `${operation.replace(/ \(.*/, '')} [${kind}]: ${harm ?? verdict}`;
  });
  return {
    mails: healthy.calls.filter(({ to }) => to === 'mail').length,
    results: [...new Set(results)].sort(),
    otherQuestions: json.questions.filter(({ kind }) => kind !== 'outcome'),
  };
}

const concurrently = (title, body) => test.concurrent(title, body, 300_000);
const AT_STORE = '--faults error,duplicate --service store';

const lostAndDoubled = (queueing, delivered) =>
  [`deliver the job ${delivered} [duplicate]: doubled`, `${queueing} [error]: silent-loss`].sort();

describeWith(
  ['redis-server'],
  'on Redis, a swallowed job is lost and a repeated one doubled',
  () => {
    for (const [paths, queueing, delivered] of [
      [['bullmq', 'bullmq/later'], 'queue the job receipts', 'receipts'],
      [['bull', 'bull/later'], 'queue the job invoices', 'invoices'],
      [['list'], 'RPUSH parcels', 'parcels'],
    ]) {
      concurrently(paths.join(', '), async () => {
        expect(await explore('redis', paths, AT_STORE)).toEqual({
          mails: paths.length,
          results: lostAndDoubled(queueing, delivered),
          otherQuestions: [],
        });
      });
    }
  },
);

describeWith(['redis-server', 'sidekiq'], 'Sidekiq', () => {
  concurrently('has its scheduled job and its retry brought forward', async () => {
    const flags = '--config sidekiq.yaml --faults error,duplicate';
    expect(await explore('redis', ['sidekiq/later'], flags)).toEqual({
      mails: 1,
      results: [
        'POST /sidekiq [duplicate]: doubled',
        'POST /sidekiq [error]: recovered',
        ...lostAndDoubled('queue the job ReminderMail', 'ReminderMail'),
      ],
      otherQuestions: [],
    });
  });
});

describeWith(
  ['psql', NODE],
  'in PostgreSQL, a swallowed job is lost and a repeated one doubled',
  () => {
    for (const [paths, queued, delivered] of [
      [['boss', 'boss/later'], 'welcome', 'welcome'],
      [['graphile', 'graphile/later'], 'survey', 'graphile_worker'],
      [['orm'], 'send-letter', 'send-letter'],
    ]) {
      concurrently(paths.join(', '), async () => {
        expect(await explore('postgres', paths, AT_STORE, { NODE })).toEqual({
          mails: paths.length,
          results: lostAndDoubled(`queue the job ${queued}`, delivered),
          otherQuestions: [],
        });
      });
    }
  },
);

describeWith(['psql', NODE], "an app's own table in pg-boss's schema", () => {
  concurrently('is compared, and its writes are faulted', async () => {
    const { results } = await explore('postgres', ['bossBeside'], AT_STORE, { NODE });
    expect(results).toEqual([
      expect.stringMatching(/^INSERT INTO pgboss.voucher \[error]/),
      ...lostAndDoubled('queue the job welcome', 'welcome'),
    ]);
  });
});

describeWith(
  ['/usr/sbin/mariadbd'],
  'in MySQL, a swallowed job is lost and a repeated one doubled',
  () => {
    for (const paths of [['mysqlOrm', 'mysqlOrm/later'], ['mysqlPrepared']]) {
      concurrently(paths.join(', '), async () => {
        expect(await explore('mariadb', paths, AT_STORE)).toEqual({
          mails: paths.length,
          results: lostAndDoubled('queue the job send-card', 'send-card'),
          otherQuestions: [],
        });
      });
    }
  },
);
