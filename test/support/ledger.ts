// An app that makes two writes, on any of the stores, and a test of it that passes only once.
import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler, scratch } from './heckler';

const URLS = {
  postgres: 'postgres://postgres@${db}/postgres',
  mariadb: 'mysql://root@${db}/test',
  redis: 'redis://${db}',
};

/** Its heckler.yaml says only how to start the processes. */
export function localLedger(store, { env = {}, db = {}, config = {}, pooled = false } = {}) {
  const root = copyProject('test/fixtures/ledger');
  const data = scratch();
  chmodSync(data, 0o777);
  const local = {
    db: { command: ['sh', 'serve.sh', store], port: 1234, env: { DATA: data }, ...db },
    app: {
      command: ['node', 'server.js'],
      port: 80,
      dependsOn: ['db'],
      env: { STORE_URL: URLS[store], ...env },
    },
  };
  if (pooled) {
    const command = ['sh', 'serve.sh', 'pgbouncer', '${db}'];
    local.pooler = { command, port: 5432, env: { DATA: data }, dependsOn: ['db'] };
    local.app.dependsOn = ['pooler'];
    local.app.env.STORE_URL = 'postgres://postgres@${pooler}/postgres';
  }
  writeFileSync(join(root, 'heckler.yaml'), JSON.stringify({ mode: 'local', local, ...config }));
  return root;
}

/** Fails each write to `entries`, which is the second of each request. */
export async function failSecondWrites(root, routes, { flags = [], env = {} } = {}) {
  const bound = ['--faults', 'error', '--operation', '*entries*', '--no-prune'];
  const waits = ['--idle', '0s', '--settle', '100ms', '--no-tls'];
  const args = ['run', '--json', ...bound, ...waits, ...flags, '--', 'node', 'test.js', ...routes];
  const { json, stderr } = await heckler(root, args, { env });
  const harms = json.executions.slice(1).map(({ harm }) => harm);
  return { ...json, stderr, harms: harms.sort(), said: json.notices?.join('\n') };
}
