import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { SidecarSettings } from '../../../wire/arming';
import { HecklerError } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import type { Redactor } from '../../../wire/redaction';
import type { Stack } from '../../../wire/stack';
import { targetsOf } from '../../analysis/identity/path';
import { callOf } from '../../analysis/search/plan';
import { argumentsOf } from '../../config/command';
import { toMs } from '../../config/duration';
import { redactorFor } from '../../config/secrets';
import type { Plan } from '../../model/plan';
import type { Lessons, Ran, Recording, Traffic } from '../../model/recording';
import type { Context } from '../context';
import { type ApiServer, serve } from '../http/server';
import { testRoutes } from '../test-api/routes';
import { TestReport } from '../test-api/test-report';
import { readObservations } from './observations';
import { endingOf, runProcess } from './process';
import { sidecarSettings } from './sidecar-settings';
import { LEASE_MS, Sidecars, Silence } from './sidecars';
import { startStack } from './start-stack';

/** One stack, and the running of the test against it. */
export class Worker {
  readonly redactor: Redactor;
  private report: TestReport | null = null;
  private afterTrouble = false;

  private constructor(
    readonly stack: Stack,
    private readonly context: Context,
    private readonly sidecars: Sidecars,
    private readonly api: ApiServer,
    private readonly settings: Omit<SidecarSettings, 'addresses' | 'noise' | 'blockOutside'>,
  ) {
    this.redactor = redactorFor(context.config, api.token);
  }

  static async start(mode: Stack['kind'], context: Context): Promise<Worker> {
    const settings = await sidecarSettings(context);
    const stack = await startStack(mode, context);
    try {
      const sidecars = await Sidecars.connect(stack.bus, stack.sidecars, context.signal);
      const api = await serve(
        testRoutes(() => worker.report),
        stack.api,
      );
      const worker: Worker = new Worker(stack, context, sidecars, api, settings);
      return worker;
    } catch (error) {
      await stack.stop();
      throw error;
    }
  }

  async stop(): Promise<void> {
    await Promise.all([this.api.close(), this.stack.stop()]);
  }

  /** What the stack does when no test is running. */
  async watchIdle(ms: number, lessons: Lessons): Promise<Traffic> {
    await this.arm(newExecution(), [], lessons);
    await sleep(ms, undefined, { signal: this.context.signal });
    return this.sidecars.disarm();
  }

  /** Heckler's own troubles are part of the recording. It rejects only when nothing more can run. */
  async record(plan: Plan, lessons: Lessons): Promise<Recording> {
    const startedAt = performance.now();
    const { root, config, signal } = this.context;
    const fired = async (): Promise<Plan> => {
      const ids = plan.length > 0 ? await this.sidecars.fired() : [];
      return plan.filter((fault) => ids.includes(callOf(fault).id));
    };
    const report = new TestReport(newExecution(), fired, lessons.healthyReply);
    const troubles: string[] = [];
    let test: Recording['test'] = null;
    let atRest = false;
    let traffic: Traffic;

    await this.stack.prepare({ afterTrouble: this.afterTrouble });
    try {
      await this.reset();
      await this.arm(report.execution, plan, lessons);
      this.report = report;
      test = await this.runTest(report.execution);
      if (killedFromOutside(test)) troubles.push(`The test was killed by ${test.signal}.`);
      atRest = await this.sidecars.settle(lessons.comesToRest ?? false);
    } catch (error) {
      if (!(error instanceof Silence || error instanceof HecklerError)) throw error;
      if (error instanceof HecklerError && plan.length === 0) throw error;
      troubles.push(error.message);
    } finally {
      this.report = null;
      traffic = await this.sidecars.disarm();
    }

    const observed = await readObservations(test ? config.observations : {}, {
      cwd: root,
      env: this.stack.env,
      signal,
    });
    const events = await this.stack.events();
    troubles.push(...traffic.troubles, ...events.troubles);
    this.afterTrouble = troubles.length > 0 || observed.failures.length > 0;
    return {
      ...traffic,
      ...events,
      troubles: [...new Set(troubles)],
      test,
      atRest,
      report,
      declared: observed.values,
      observationFailures: observed.failures,
      durationMs: performance.now() - startedAt,
    };
  }

  /** Runs a command of the user's against the stack, with no execution armed. */
  run(command: string[]): Promise<Ran> {
    const { root, config, signal } = this.context;
    return runProcess(command, {
      cwd: root,
      env: this.stack.env,
      timeoutMs: toMs(config.testTimeout),
      signal,
    });
  }

  async reset(): Promise<void> {
    const { reset } = this.context.config;
    if (reset === undefined) return;
    const ran = await this.run(argumentsOf(reset));
    if (ran.code === 0) return;
    const next =
      'Make it succeed against the private stack, which it reaches through HECKLER_URL_<SERVICE> or `docker compose exec`.';
    throw new HecklerError(
      'reset-failed',
      `The reset command ${endingOf(ran)}.`,
      next,
      this.redactor.text(lastLines(ran.output)),
    );
  }

  private async arm(
    execution: string,
    plan: Plan,
    { assumeMarked, noise, blockOutside }: Lessons,
  ): Promise<void> {
    const addresses = { ...this.stack.addresses, ...(await this.sidecars.addresses()) };
    await this.sidecars.arm({
      ...this.settings,
      addresses,
      noise,
      blockOutside,
      execution,
      assumeMarked,
      targets: targetsOf(plan),
      leaseMs: LEASE_MS,
    });
  }

  private async runTest(execution: string): Promise<Ran & { durationMs: number }> {
    const { root, config, signal } = this.context;
    const launch = this.stack.launchTest(
      config.test === undefined ? [] : argumentsOf(config.test),
      {
        HECKLER_EXECUTION: execution,
        HECKLER_API: this.api.url,
        HECKLER_TOKEN: this.api.token,
      },
    );
    const startedAt = performance.now();
    const env = { ...this.stack.env, ...launch.env };
    try {
      const ran = await runProcess(launch.command, {
        cwd: root,
        env,
        timeoutMs: toMs(config.testTimeout),
        signal,
      });
      return { ...ran, durationMs: performance.now() - startedAt };
    } finally {
      await launch.cleanUp?.();
    }
  }
}

/** New for every run of the test, so that a straggler from the last one is never taken for it. */
const newExecution = (): string => randomBytes(8).toString('hex');

const killedFromOutside = ({ signal, timedOut }: Ran): boolean =>
  !timedOut && ['SIGKILL', 'SIGTERM', 'SIGINT', 'SIGHUP'].includes(signal ?? '');
