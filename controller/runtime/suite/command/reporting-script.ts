// Runs one runner of a command with other arguments, and brings its report back on standard output.
// Nothing else is shared with a test that runs in a container, whose engine may be on another machine.
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { packageRoot } from '../../../../host/package-root';
import { shellWord } from '../../../config/command';
import type { Ran } from '../../../model/recording';
import type { RunnerArguments, RunnerReport } from '../runners/runner';
import type { FoundRunners, RunnerCall } from './find-runners';
import { asWritten } from '../runners/shell-words';

export interface ReportingScript {
  command: string[];
  env: Record<string, string>;
  /** Left behind if the script is killed. */
  folder: string;
  /** Takes the report out of the output. There is none if the runner never wrote it. */
  separate(ran: Ran): { output: string; report?: RunnerReport };
}

/** npx takes longer to start than many a test, and would only find the same program. */
const SKIP_NPX =
  'if [ "$1" = npx ] && [ -x "node_modules/.bin/$2" ]; then shift; PATH="$PWD/node_modules/.bin:$PATH"; fi';

/** Ends as the command did, also where a signal ended that. */
const END_ALIKE = 'case $code in 137|143) kill -$((code - 128)) $$;; esac; exit $code';

export function reportingScript(
  found: FoundRunners,
  index: number,
  temporary: string,
  argumentsFor: (reportFile: string) => RunnerArguments,
): ReportingScript {
  const call = found.calls[index] as RunnerCall;
  const name = `heckler-suite-${randomBytes(8).toString('hex')}`;
  const folder = posix.join(temporary, name);
  const inFolder = (file: string): string => shellWord(posix.join(folder, file));
  const { args, env = {} } = argumentsFor(posix.join(folder, 'report.json'));
  const { hook } = call.runner;

  const prelude = [
    `pwd -P >${inFolder('cwd')}`,
    ...Object.entries(env).map(([variable, value]) => `export ${variable}=${shellWord(value)}`),
    ...(hook?.load ? [hook.load(posix.join(folder, hook.file))] : []),
    SKIP_NPX,
    'exec "$@"',
  ].join('; ');
  const chosen = [
    asWritten(call.settings),
    `sh -c ${shellWord(prelude)} sh`,
    asWritten(call.launcher),
    ...args.map((arg) => (typeof arg === 'string' ? shellWord(arg) : arg.raw)),
  ].join(' ');
  const rewritten = found.rewrite((other) =>
    other === call ? chosen : `${asWritten(other.settings)} true`,
  );

  const mark = `\n${name}:`;
  const script = [
    `mkdir -m 700 ${shellWord(folder)} || exit`,
    ...(hook ? [`printf %s "$HECKLER_SUITE_HOOK" >${inFolder(hook.file)}`] : []),
    'unset HECKLER_SUITE_HOOK',
    'sh -c "$1"',
    'code=$?',
    `printf '\\n%s:' ${name}`,
    `cat ${inFolder('cwd')} ${inFolder('report.json')} 2>/dev/null`,
    `rm -rf ${shellWord(folder)}`,
    END_ALIKE,
  ].join('\n');
  return {
    command: ['sh', '-c', script, 'sh', rewritten],
    env: hook
      ? { HECKLER_SUITE_HOOK: readFileSync(join(packageRoot(), 'dist/hooks', hook.file), 'utf8') }
      : {},
    folder,
    separate({ output, stdout }) {
      const [, cwd, text] = /^(.+)\n([^]+)$/.exec(stdout.split(mark)[1] ?? '') ?? [];
      return {
        output: output.split(mark)[0] ?? '',
        report: cwd && text ? { cwd, text } : undefined,
      };
    },
  };
}
