import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { repository } from '../support/heckler';

const importing = (path) => `import '${path}';`;
const [DOWNWARD, CIRCLE, RESTRICTED] = [
  'structure/downward',
  'structure/no-circle',
  'no-restricted-imports',
];

const FILES = [
  ['controller/ui/down.ts', importing('../app/run'), []],
  ['controller/app/run.ts', 'export type Only = 1;', []],
  ['controller/store/up.ts', importing('../runtime/worker'), [DOWNWARD]],
  ['controller/ui/past-the-app.ts', importing('../store/up'), [RESTRICTED]],
  ['controller/analysis/impure.ts', importing('node:fs'), [RESTRICTED]],
  ['compose/sideways.ts', importing('../state/one'), [DOWNWARD]],
  ['state/deep/a/a.ts', importing('../b/b'), [CIRCLE]],
  ['state/deep/b/b.ts', importing('../c/c'), [CIRCLE]],
  ['state/deep/c/c.ts', importing('../a/a'), [CIRCLE]],
  ['state/one.ts', 'export type Twice = 1;', ['structure/unique-type-names']],
  ['wire/other.ts', 'export class Twice {}', ['structure/unique-type-names']],
];

test('the linter refuses each way of breaking the layers, and nothing else', () => {
  const root = mkdtempSync(join(tmpdir(), 'heckler-lint-'));
  for (const [file, text] of FILES) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }
  const eslint = join(repository, 'node_modules', '.bin', 'eslint');
  const options = ['--config', join(repository, 'eslint.config.mjs'), '--format', 'json'];
  const { stdout } = spawnSync(eslint, options, { cwd: root, encoding: 'utf8' });
  rmSync(root, { recursive: true });

  const broken = JSON.parse(stdout).map(({ filePath, messages }) => [
    filePath.replace(/^.*heckler-lint-\w+\//, ''),
    messages.map(({ ruleId }) => ruleId),
  ]);
  expect(Object.fromEntries(broken)).toEqual(
    Object.fromEntries(FILES.map(([file, , rules]) => [file, rules])),
  );
});
