import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { ProjectDescription } from '../../compose';
import { urlVariable } from '../../wire/stack';
import { listOf } from '../analysis/wording/quantities';
import { isRecord } from '../model/fingerprint';
import type { Config } from './schema';

const SCRIPTS = ['test:e2e', 'e2e', 'test:integration', 'test'];

/** A short heckler.yaml for a project. What cannot be seen from outside stays a comment. */
export function initialConfig(
  root: string,
  { services }: ProjectDescription,
  { files, profiles, envFiles }: Config,
): string {
  const test = guessTest(root);
  const stores = services.filter(({ datastore }) => datastore).map(({ name }) => name);
  const published = services.filter(
    ({ ports, datastore }) => !datastore && ports.some((port) => port.published),
  );
  const url = urlVariable(published[0]?.name ?? 'api');
  return [
    '# yaml-language-server: $schema=node_modules/heckler/heckler.schema.json',
    `# Services: ${services.map(({ name }) => name).join(', ')}`,
    ...services.flatMap(({ name, unwrappable }) =>
      unwrappable ? `# ${name} will run with no sidecar: ${unwrappable}` : [],
    ),
    ...Object.entries({ files, profiles, envFiles }).flatMap(([key, given]) =>
      given.length > 0 ? `${key}: ${JSON.stringify(given)}` : [],
    ),
    '',
    '# The end-to-end test.',
    ...(published.length > 0
      ? [
          `# It finds the stack at its usual ports, or in ${listOf(published.map(({ name }) => urlVariable(name)))}.`,
        ]
      : []),
    test ? `test: ${test}` : '# test: ./e2e.sh',
    '',
    '# Heckler restores the stores before each execution. Either of these replaces that.',
    '# reset: ./reset.sh',
    `# recreate: [${stores.join(', ') || 'db'}]`,
    '',
    '# Business state that is in none of the stores, read after each execution.',
    '# observations:',
    '#   Order:',
    `#     http: \${${url}}/orders`,
    '',
    '# faults: [error, reset, timeout, reply-lost]',
    'maxFaults: 1',
    '',
  ].join('\n');
}

function guessTest(root: string): string | undefined {
  const has = (name: string): boolean => existsSync(join(root, name));
  const scripts = has('package.json') ? scriptsOf(join(root, 'package.json')) : {};
  const script = SCRIPTS.find((name) => name in scripts);
  if (script) return `npm run ${script}`;
  if (['pytest.ini', 'conftest.py', 'tests/conftest.py'].some(has)) return 'pytest';
  const shell = ['e2e.sh', 'test.sh'].find(has);
  return shell && `${shellOf(join(root, shell))} ${shell}`;
}

/** The file need not be executable, and `sh` may be dash, which cannot run a script for bash. */
function shellOf(script: string): string {
  return /^#!.*\b(bash|zsh)\b/.exec(readFileSync(script, 'utf8'))?.[1] ?? 'sh';
}

function scriptsOf(manifest: string): Record<string, unknown> {
  try {
    const { scripts } = JSON.parse(readFileSync(manifest, 'utf8')) as { scripts?: unknown };
    return isRecord(scripts) ? scripts : {};
  } catch {
    return {};
  }
}
