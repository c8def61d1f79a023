// The test command, or one test of it, run against the stack.
import { toMs } from '../../config/duration';
import { directEnv, type Stack } from '../../../wire/stack';
import type { Recording } from '../../model/recording';
import type { SuiteTest } from '../../model/suite';
import type { Context } from '../context';
import type { Bookmark, TestSubstitute } from '../executor';
import type { TestConnections } from '../outside/test-connections';
import { Suite } from '../suite/suite';
import { runProcess } from './process';
import type { WorkerParts } from './worker-parts';

export function suiteOn(stack: Stack, context: Context, connections: TestConnections): Suite {
  return new Suite(context, stack, async (launch, { keepStdout }) => {
    const env = { ...stack.env, ...launch.env };
    const isOnHost = context.config.testService === undefined;
    const noting = isOnHost && connections.variablesFor({ ...process.env, ...env });
    try {
      return await runProcess(launch.command, {
        cwd: context.root,
        env: { ...env, ...noting },
        timeoutMs: toMs(context.config.testTimeout),
        signal: context.signal,
        keepStdout,
      });
    } finally {
      await launch.cleanUp?.();
    }
  });
}

export async function runTestCommand(
  { suite, api }: WorkerParts,
  execution: string,
  test?: SuiteTest,
): Promise<NonNullable<Recording['test']>> {
  const startedAt = performance.now();
  const ran = await suite.run(test?.selection, {
    HECKLER_EXECUTION: execution,
    HECKLER_API: api.url,
    HECKLER_TOKEN: api.token,
  });
  return { ...ran, durationMs: performance.now() - startedAt };
}

export async function runSubstitute(
  { stack, context }: WorkerParts,
  execution: string,
  substitute: TestSubstitute,
  from?: Bookmark,
): Promise<NonNullable<Recording['test']>> {
  const startedAt = performance.now();
  const target = { env: directEnv(stack), execution, signal: context.signal };
  const isWhole = await substitute.run(target, from);
  const durationMs = performance.now() - startedAt;
  return {
    code: isWhole ? 0 : 1,
    signal: null,
    timedOut: false,
    output: '',
    stdout: '',
    durationMs,
  };
}
