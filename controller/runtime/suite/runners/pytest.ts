import { posix } from 'node:path';
import { shellWord } from '../../../config/command';
import { hookVariables, readHookReport } from './hook-report';
import type { TestRunner } from './runner';

/** Its own filters add to the paths that the user gave, and take a name for all that begin so. */
export const pytest: TestRunner = {
  name: 'pytest',
  recognise: ([program = '']) => Number(/^py\.?test(-[\d.]+)?$/.test(posix.basename(program))),
  list: (args, reportFile) => ({ args, env: hookVariables(reportFile) }),
  listed: readHookReport,
  select: (args, reportFile, selection) => ({ args, env: hookVariables(reportFile, selection) }),
  reported: readHookReport,
  hook: {
    file: 'heckler_pytest.py',
    load: (path) =>
      [
        `export PYTHONPATH="\${PYTHONPATH:+$PYTHONPATH:}"${shellWord(posix.dirname(path))}`,
        'PYTEST_ADDOPTS="$PYTEST_ADDOPTS -p heckler_pytest"',
      ].join(' '),
  },
};
