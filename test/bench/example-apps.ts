import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import { repository, scratch } from '../support/heckler';
import { python } from '../support/requires';

export const EXAMPLE_TESTS = {
  storefront: ['npm', 'test'],
  subscriptions: [python, '-m', 'pytest', '-p', 'no:cacheprovider'],
};
const NAMES = Object.keys(EXAMPLE_TESTS);

export const examplesOption = () =>
  new Option('--apps <list>', 'some of the examples').default(NAMES).argParser((list) => {
    if (list.split(',').every((name) => NAMES.includes(name))) return list.split(',');
    throw new InvalidArgumentError(`Choose from: ${NAMES}.`);
  });

/** A copy in which nothing has been searched or decided. */
export function newExample(name: string): string {
  const root = join(scratch(), name);
  cpSync(join(repository, 'examples', name), root, {
    recursive: true,
    verbatimSymlinks: true,
    filter: (path) => !/examples\/\w+\/\.?heckler$/.test(path),
  });
  execFileSync('./setup.sh', { cwd: root });
  return root;
}
