import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler } from '../support/heckler';
import { CHARGE, kiosk } from '../support/kiosk';

const BROKEN_BANK = `require('node:http').createServer((request, response) => {
  if (request.method === 'POST') console.error('ledger is \\x1b[31mlocked\\x1b[39m, password=hunter2hunter2');
  response.writeHead(request.method === 'POST' ? 500 : 200).end('{"token":"hunter3hunter3"}');
}).listen(process.env.PORT, process.env.HOST);`;

test("a healthy run that fails shows its calls and the services' logs, and keeps them", async () => {
  const { root, steps } = kiosk();
  steps([CHARGE]);
  writeFileSync(join(root, 'keeper.js'), BROKEN_BANK);
  const unmarked = ['sh', '-c', 'curl -sS --fail -X POST "$HECKLER_URL_KIOSK/buy"'];
  const { code, stderr } = await heckler(root, ['run', '--mode', 'local', '--', ...unmarked]);

  expect(code).toBe(2);
  expect(stderr).toContain('500  kiosk → bank POST /charges');
  expect(stderr).toMatch(/The log of bank ends:\n.*ledger is locked/);
  const kept = readFileSync(join(root, '.heckler/failed-healthy-run.json'), 'utf8');
  expect(JSON.parse(kept).calls.map(({ operation }) => operation)).toEqual([
    'POST /buy',
    'POST /charges',
  ]);
  expect(stderr + kept).not.toMatch(/hunter/);
});
