import { join } from 'node:path';
import { authorityNamed, certify, filesWithKeys } from '../support/certificates';
import { composeFixture, docker, leftovers, runJson } from '../support/compose';
import { heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith(['docker', 'openssl'], 'TLS in containers', () => {
  const env = { NODE_EXTRA_CA_CERTS: 'certs/ca.pem' };
  let root;
  let run;
  let before;
  const startTimes = async () => {
    const names = (await leftovers(root)).filter((name) =>
      /-(shop|ledger|archive|bank)-1$/.test(name),
    );
    return docker(['inspect', '--format', '{{.State.StartedAt}}', ...names.sort()]);
  };

  beforeAll(async () => {
    root = composeFixture('tls');
    const folder = join(root, 'certs');
    const issuer = authorityNamed('ca', { folder });
    certify('shop', { folder, issuer });
    certify('bank', { folder, issuer, hosts: ['bank'] });
    certify('expired', { folder, issuer, hosts: ['bank'], days: -1 });

    expect(await heckler(root, ['up', '--free-ports'], { env })).toMatchObject({ code: 0 });
    before = await startTimes();
    const flags = ['--faults', 'error', '--operation', 'GET /node', '--settle', '1s'];
    run = await runJson(root, flags, ['node', 'check.js'], env);
  }, 400_000);
  afterAll(() => heckler(root, ['down']));

  test('calls are read wherever their client finds its authorities', async () => {
    expect(run.error).toBeUndefined();
    const { json } = await heckler(root, ['show', 'healthy', '--json']);
    expect(json.calls.map(({ from, to, operation }) => `${from} → ${to} ${operation}`)).toEqual([
      'test → shop GET /order',
      'shop → bank GET /node',
      ...['ledger', 'archive'].flatMap((service) => [
        `shop → ${service} GET /entries`,
        ...['system', 'sdk', 'secret'].map((bundle) => `${service} → bank GET /${bundle}`),
        ...(service === 'ledger' ? ['ledger → bank GET /hashed'] : []),
      ]),
    ]);
  });

  test('a pin and a client certificate still work, an expired server is still rejected, and all are listed', () => {
    expect(run.notIntercepted).toEqual([
      { from: 'shop', to: 'bank:1443', reason: expect.stringContaining('pins') },
      { from: 'shop', to: 'bank:2443', reason: expect.stringContaining('client certificate') },
      { from: 'shop', to: 'bank:3443', reason: expect.stringContaining('expired') },
    ]);
  });

  test('a kept stack keeps its authority, so that no service starts again', async () => {
    expect(await startTimes()).toBe(before);
  });

  test("no key is in a stored file, or in a container's settings", async () => {
    expect(filesWithKeys(join(root, '.heckler'))).toEqual([]);
    expect(await docker(['inspect', ...(await leftovers(root))])).not.toContain('PRIVATE KEY');
  });
});
