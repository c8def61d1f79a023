import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { expectReleasedRun } from './support/golden';
import { fixture, heckler, project, repository } from './support/project';

test('the demo gives its 24 ids and verdicts', async () => {
  const root = project(join(repository, 'demo-tartan'), fixture('demo'));
  execFileSync(process.execPath, ['build.mjs'], { cwd: root });
  const result = await heckler(
    1,
    root,
    'run',
    '--mode',
    'local',
    '--workers',
    '2',
    '--faults',
    'error,reset,timeout,reply-lost',
  );
  expectReleasedRun('demo', 'first draft', result);
}, 600_000);
