import { join } from 'node:path';
import { authorityNamed, certify, filesWithKeys } from '../support/certificates';
import { copyProject, heckler } from '../support/heckler';
import { describeWith } from '../support/requires';

function checkout() {
  const root = copyProject('test/fixtures/checkout');
  const folder = join(root, 'certs');
  certify('stripe', { folder, issuer: authorityNamed('ca', { folder }) });
  return root;
}

describeWith(['openssl', 'python:stripe'], "Stripe's SDKs over HTTPS", () => {
  test('a charge that is retried with no stable key is doubled, in Node and in Python', async () => {
    const root = checkout();
    const { json } = await heckler(root, ['run', '--json', '--faults', 'reply-error']);
    const doubled = json.executions.filter(({ harm }) => harm === 'doubled');
    expect(doubled.flatMap(({ faults }) => faults)).toMatchObject([
      { from: 'books', to: 'stripe', operation: 'POST /v1/charges' },
      { from: 'music', to: 'stripe', operation: 'POST /v1/charges' },
    ]);
    expect(json.notIntercepted).toEqual([]);
    expect(filesWithKeys(join(root, '.heckler'))).toEqual([]);
  });

  test('a test that fails is told which file was added to', async () => {
    const { stderr } = await heckler(checkout(), ['run', '--', 'false']);
    expect(stderr).toContain('try --no-tls: the app reads certs/ca.pem with');
  });

  test('with --no-tls they pass unread', async () => {
    const root = checkout();
    const { code, stderr } = await heckler(root, ['run', '--list', '--no-tls']);
    expect([code, stderr]).toEqual([2, expect.stringContaining('books → stripe:443: TLS\n')]);
  });
});
