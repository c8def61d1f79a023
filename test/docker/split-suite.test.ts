import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { leftovers, projectOf, runJson } from '../support/compose';
import { repository } from '../support/heckler';
import { describeWith } from '../support/requires';

const SPEC = `
import { test } from 'node:test';

for (const word of ['apple', 'apple-pie']) {
  test(\`buys \${word}\`, async () => {
    const { ok } = await fetch(\`http://desk:8080/\${word}\`);
    if (!ok) throw new Error('refused');
  });
}`;

const server = (environment) => ({
  image: 'node:24-slim',
  init: true,
  command: 'node /app/server.mjs',
  volumes: ['./server.mjs:/app/server.mjs:ro'],
  environment: { HOST: '0.0.0.0', PORT: 8080, ...environment },
  expose: [8080],
});

describeWith(['docker'], 'a suite that runs as a service', () => {
  test('is split behind its entrypoint, with the scripts that its container has', async () => {
    const tests = {
      image: 'node:24-slim',
      entrypoint: ['npm', 'run'],
      command: ['e2e'],
      working_dir: '/suite',
      volumes: ['./suite:/suite:ro'],
      profiles: ['test'],
    };
    const root = projectOf({
      'compose.yaml': JSON.stringify({
        services: { desk: server({ OFFICE: 'http://office:8080' }), office: server(), tests },
      }),
      'server.mjs': readFileSync(join(repository, 'test/fixtures/suites/server.mjs')),
      'suite/package.json': JSON.stringify({ scripts: { e2e: 'node --test' } }),
      'suite/shop.test.mjs': SPEC,
    });
    const run = await runJson(root, ['--test-service', 'tests', '--faults', 'error'], []);
    expect(run.error).toBeUndefined();
    const faulted = run.executions
      .slice(1)
      .map(({ testName, test, calls }) => [
        testName,
        test,
        calls.map(({ operation }) => operation),
      ]);
    expect(faulted).toEqual([
      ['buys apple', 'failed', ['GET /apple']],
      ['buys apple-pie', 'failed', ['GET /apple-pie']],
    ]);
    expect(await leftovers(root)).toEqual([]);
  }, 400_000);
});
