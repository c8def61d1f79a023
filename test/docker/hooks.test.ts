// Parts of a Compose file that are no plain containers, and settings that name a platform.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { callsOf, docker, leftovers, projectOf, runJson, uniqueName } from '../support/compose';
import { describeWith } from '../support/requires';

const SERVER = `
const { readFileSync } = require('node:fs');
require('node:http')
  .createServer(async (request, reply) => {
    if (request.url === '/') await fetch(process.env.LEDGER_URL);
    reply.end(readFileSync('/data/migrations'));
  })
  .listen(80);
`;

/** Notes each of its commands, and tells the services that depend on it an address. */
const PROVIDER = `#!/bin/sh
echo "$*" >>"$(dirname "$0")/provided.log"
case "$*" in *" up "*) echo '{"type":"setenv","message":"URL=http://books/entries"}' ;; esac
`;

function appWith(migration) {
  const image = uniqueName('hooked');
  const root = projectOf({
    Dockerfile: 'FROM node:24-slim\nCOPY server.js /\nCMD ["node", "/server.js"]\n',
    'server.js': SERVER,
    'bin/ledgers': PROVIDER,
    'compose.yaml': JSON.stringify({
      services: {
        shop: {
          image,
          build: { context: '.', platforms: ['linux/amd64', 'linux/arm64'] },
          ports: ['127.0.0.1::80'],
          volumes: ['data:/data'],
          depends_on: ['ledger'],
          pre_start: [{ image, command: ['sh', '-c', migration] }],
        },
        books: {
          image,
          expose: [80],
          scale: 2,
          volumes: ['data:/data'],
          depends_on: ['shop'],
          pre_start: [{ command: ['sh', '-c', 'echo books >>/data/migrations'] }],
        },
        ledger: { provider: { type: 'ledgers' } },
      },
      volumes: { data: {} },
    }),
  });
  chmodSync(join(root, 'bin/ledgers'), 0o755);
  const check = `test "$(curl -sf "$HECKLER_URL_SHOP")" = "$(printf 'shop\\nbooks')"`;
  const env = { PATH: `${join(root, 'bin')}:${process.env.PATH}` };
  const run = () => runJson(root, ['--faults', 'error'], ['sh', '-c', check], env);
  const lastProvided = () =>
    readFileSync(join(root, 'bin/provided.log'), 'utf8').trim().split('\n').at(-1);
  return { root, run, lastProvided };
}

describeWith(['docker', 'pre_start', 'curl'], 'hooks, providers and platforms', () => {
  test('each hook runs once on the private build, and the provider is released', async () => {
    const { root, run, lastProvided } = appWith('echo shop >>/data/migrations');
    const { executions, error } = await run();
    expect(error).toBeUndefined();
    expect(callsOf(executions[0])).toEqual(['shop → books GET /entries']);
    expect(lastProvided()).toMatch(/--project-name[= ]heckler-\S+ down ledger$/);
    expect(await leftovers(root)).toEqual([]);
  });

  test('a hook that fails is named, and leaves no container', async () => {
    const hooks = () => docker(['ps', '-aq', '--filter', 'label=com.docker.compose.hook']);
    const before = await hooks();
    const { run, lastProvided } = appWith('echo no such table; exit 7');
    const { code, error } = await run();
    expect([code, error.detail]).toEqual([2, expect.stringMatching(/pre_start.* 7/)]);
    expect(await hooks()).toBe(before);
    expect(lastProvided()).toMatch(/ down ledger$/);
  });
});

describeWith(['docker', 'curl'], 'DOCKER_DEFAULT_PLATFORM', () => {
  test('leaves the sidecars native to the engine', async () => {
    const native = await docker(['version', '--format', '{{.Server.Os}}/{{.Server.Arch}}']);
    const service = { image: 'nginx:1.22', platform: native, ports: ['127.0.0.1::80'] };
    const root = projectOf({ 'compose.yaml': JSON.stringify({ services: { web: service } }) });
    const env = { DOCKER_DEFAULT_PLATFORM: 'linux/s390x' };
    const { error } = await runJson(root, [], ['true'], env);
    // The stack got ready. It is only the test that calls nothing.
    expect(error.code).toBe('no-calls');
  });
});
