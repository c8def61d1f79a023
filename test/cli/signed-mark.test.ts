import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, scratch } from '../support/heckler';

// Both ends know that the seal covers the mark, so nothing in the request says so.
const APP = `
const seal = (mark) => require('node:crypto').createHmac('sha256', 'key').update(mark).digest('hex');
require('node:http').createServer(async ({ headers }, response) => {
  const mark = headers['heckler-execution'] ?? '';
  if (!process.env.VAULT) return response.writeHead(headers.seal === seal(mark) ? 200 : 403).end();
  const sealed = { 'heckler-execution': mark, seal: seal(mark) };
  response.writeHead((await fetch(process.env.VAULT + '/box', { headers: sealed })).status).end();
}).listen(process.env.PORT, process.env.HOST);`;

test('a forwarded mark whose signature names no fields passes as it is, and its call is faulted', async () => {
  const root = scratch();
  const service = { command: ['node', 'app.js'], port: 80 };
  const local = { vault: service, desk: { ...service, env: { VAULT: 'http://${vault}' } } };
  writeFileSync(join(root, 'app.js'), APP);
  writeFileSync(join(root, 'heckler.yaml'), JSON.stringify({ mode: 'local', local }));
  const visit = 'fetch(process.env.HECKLER_URL_DESK).then(({ ok }) => process.exit(ok ? 0 : 1))';
  const flags = '--faults error --idle 0s --settle 20ms'.split(' ');
  const { json } = await heckler(root, ['run', '--json', ...flags, '--', 'node', '-e', visit]);
  expect(json.executions).toMatchObject([
    { verdict: 'healthy' },
    { test: 'failed', faults: [{ operation: 'GET /box', fired: true }] },
  ]);
});
