import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CALL_LIMIT } from '../../wire/arming';
import { booth, ONE_PLAN } from '../support/booth';
import { heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

// Makes one call, and if that fails, a great many more.
const FRANTIC_SHOP = `
const { Agent, createServer, get } = require('node:http');
const agent = new Agent({ keepAlive: true, maxSockets: 8 });
const call = (path) => new Promise((resolve) =>
  get(process.env.BANK_URL + path, { agent }, (reply) => reply.resume().on('end', () => resolve(reply.statusCode))));
createServer(async (request, response) => {
  if ((await call('/price')) !== 200)
    await Promise.all(Array.from({ length: ${CALL_LIMIT} }, () => call('/books')));
  response.end();
}).listen(process.env.PORT, process.env.HOST);
`;

describeWith(['curl'], 'past its limit', () => {
  test('a config file is refused', async () => {
    const root = booth();
    appendFileSync(join(root, 'heckler.yaml'), `# ${'x'.repeat(2 ** 20)}\n`);
    const { code, stderr } = await heckler(root, ['run']);
    expect(stderr).toContain('heckler.yaml: the file is larger than 1024 KiB');
    expect(code).toBe(2);
  });

  test('an execution with too many calls is inconclusive, though it would recover', async () => {
    const root = booth();
    writeFileSync(join(root, 'shop.js'), FRANTIC_SHOP);
    const { code, json } = await heckler(root, ['run', '--json', ...ONE_PLAN]);
    expect(json.executions[1]).toMatchObject({
      test: 'passed',
      verdict: 'inconclusive',
      reasons: [expect.stringContaining(`shop made more than ${CALL_LIMIT} calls`)],
    });
    expect(code).toBe(4);
  });

  test('a healthy test with too many calls is refused before it has ended', async () => {
    const root = booth();
    writeFileSync(join(root, 'shop.js'), FRANTIC_SHOP.replace('!== 200', '=== 200'));
    const endless = ['--test-timeout', '1000s', '--', 'sh', '-c', 'sh test.sh; sleep 1000'];
    const { code, json } = await heckler(root, ['run', '--json', ...endless]);
    expect([code, json.error.code]).toEqual([2, 'too-many-calls']);
    expect(json.error.message).toContain(`shop made more than ${CALL_LIMIT} calls`);
  });

  test('an observation is refused, within a small heap', async () => {
    const root = booth();
    const rows = Array.from({ length: 50_000 }, (_, id) => ({ id, name: `row ${id}` }));
    writeFileSync(join(root, 'rows.json'), JSON.stringify({ data: rows }));
    const config = join(root, 'heckler.yaml');
    const observed = 'observations:\n  Row: { command: cat rows.json }\n';
    writeFileSync(config, readFileSync(config, 'utf8').replace('observations:\n', observed));
    const env = { NODE_OPTIONS: '--max-old-space-size=128' };
    const { code, stderr } = await heckler(root, ['run'], { env });
    expect(stderr).toContain('"Row" failed: it has more than 10000 records');
    expect([code, stderr.includes('Healthy run')]).toEqual([2, false]);
  });

  test("a test's output keeps its start and its end, and says what is left out", async () => {
    const root = booth();
    const test = 'printf first; yes | head -c 20000000; sh test.sh; printf last';
    const { json } = await heckler(root, ['run', '--json', ...ONE_PLAN, '--', 'sh', '-c', test]);
    const evidence = `.heckler/runs/${json.run}/evidence/${json.executions[1].id}.json`;
    const { testOutput } = JSON.parse(readFileSync(join(root, evidence), 'utf8'));
    expect(testOutput.replaceAll('y\n', '')).toMatch(
      /^firsty?\s*\[… 19\d{6} characters left out …\]\s*last$/,
    );
    expect(testOutput.length).toBeLessThan(257 * 1024);
  });
});
