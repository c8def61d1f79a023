import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { heckler, repository } from '../support/heckler';
import { describeWith } from '../support/requires';

const page = readFileSync(join(repository, 'docs', 'ci.md'), 'utf8');
const workflows = [...page.matchAll(/```yaml\n(name: (.*?)\n.*?)```/gs)].map(([, text, name]) => [
  name,
  text,
]);

describeWith(['actionlint'], 'the documented workflows', () => {
  test.each(workflows)('"%s" passes actionlint', (_name, input) => {
    const { status, stdout } = spawnSync('actionlint', ['-'], { input, encoding: 'utf8' });
    expect({ status, stdout }).toEqual({ status: 0, stdout: '' });
  });
});

test('the documented workflows use only options that the CLI has', async () => {
  const uses = [...page.matchAll(/npx heckler (\w+)(.*)/g)];
  expect(uses.map(([, command]) => command)).toContain('merge');
  for (const [, command, rest] of uses) {
    const { stdout } = await heckler(repository, [command, '--help']);
    for (const option of rest.match(/--[a-z-]+/g) ?? []) expect(stdout).toContain(`${option} `);
  }
});
