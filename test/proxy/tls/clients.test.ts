// Real clients, each told of its authority in its own way, and redirected as a local service is.
import { execFile, execFileSync } from 'node:child_process';
import { createSecureServer } from 'node:http2';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createAuthority } from '../../../trust/authority';
import { NamedBundles } from '../../../trust/named-bundles';
import { authorityNamed, certify } from '../../support/certificates';
import { repository, scratch } from '../../support/heckler';
import { listen, proxied } from '../../support/proxied';
import { describeWith, python } from '../../support/requires';

const cwd = join(repository, 'test/fixtures/https-clients');
const own = authorityNamed('own');
const leaf = certify('prices', { issuer: own });

async function expectRead(command, variables = {}) {
  const client = { command, cwd, env: { ...process.env, ...variables } };
  const bundles = new NamedBundles([client]);
  const authority = createAuthority(bundles.all);
  bundles.writeCopies(authority);
  const server = createSecureServer({ ...leaf, allowHTTP1: true }, (_, reply) => reply.end('12'));
  const stack = await proxied(await listen(server), { sidecars: 2, authority });
  await stack.arm();

  const {
    command: [program, ...args],
    env,
  } = bundles.redirect(client);
  const { stdout } = await promisify(execFile)(
    program,
    [...args, `https://127.0.0.1:${stack.port}/prices`],
    {
      cwd,
      env: { ...client.env, ...env, no_proxy: '*' },
    },
  ).finally(() => bundles.removeCopies());
  expect(stdout.trim()).toBe('12');
  expect(await stack.recorded()).toMatchObject([
    { operation: 'GET /prices', reply: { body: '12' } },
  ]);
  expect(stack.refusals).toEqual([]);
}

test('fetch is read', () =>
  expectRead(
    [process.execPath, '-e', 'fetch(process.argv[1]).then((it) => it.text()).then(console.log)'],
    {
      NODE_EXTRA_CA_CERTS: own.certFile,
    },
  ));

describeWith(['python:requests'], 'requests', () => {
  test('is read', () =>
    expectRead([python, '-c', 'import sys, requests; print(requests.get(sys.argv[1]).text)'], {
      REQUESTS_CA_BUNDLE: own.certFile,
    }));
});

describeWith(['curl'], 'curl', () => {
  test('is read', () => expectRead(['curl', '--silent', '--cacert', own.certFile]));
});

describeWith(['go'], 'Go', () => {
  test(
    'is read',
    () => expectRead(['go', 'run', 'get.go'], { SSL_CERT_FILE: own.certFile }),
    400_000,
  );
});

describeWith(['javac', 'keytool'], 'Java', () => {
  test.each([
    ['PKCS12', 'trust.p12'],
    ['JKS', 'trust.jks'],
  ])('is read with a trust store in %s', (type, name) => {
    const store = join(scratch(), name);
    const options = ['-keystore', store, '-storetype', type, '-storepass', 'open-sesame'];
    execFileSync('keytool', ['-importcert', '-noprompt', '-file', own.certFile, ...options], {
      stdio: 'pipe',
    });
    return expectRead(['java', 'Get.java'], {
      JAVA_TOOL_OPTIONS: `-Djavax.net.ssl.trustStore=${store} -Djavax.net.ssl.trustStorePassword=open-sesame`,
    });
  });
});
