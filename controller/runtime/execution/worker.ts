import { setTimeout as sleep } from 'node:timers/promises';
import { TlsWarmUp } from '../../../bus/tls-warm-up';
import type { Switchboard } from '../../../compose';
import { Redactor } from '../../../wire/redaction';
import type { Stack } from '../../../wire/stack';
import { learnSecrets } from '../../analysis/interpret/secrets';
import { joined } from '../../analysis/screening/checkpoints';
import { redactorFor } from '../../config/secrets';
import { NO_LATE_LESSONS } from '../../model/late-work';
import type { Plan } from '../../model/plan';
import type { Lessons, Ran, Recording, Traffic } from '../../model/recording';
import type { ListedTest } from '../../model/suite';
import { tapeOf } from '../../store/tape';
import type { Context } from '../context';
import type { TestSubstitute } from '../executor';
import { OutsideDesk } from '../outside/outside-desk';
import type { OutsideLog } from '../outside/outside-log';
import { refuseSharedStores } from '../outside/shared-stores';
import { sidecarSettings } from '../sidecars/settings';
import { Sidecars } from '../sidecars/sidecars';
import { RestoreProof } from '../state/proof';
import { Queues } from '../state/queues';
import { StartingState } from '../state/starting-state';
import { Stores } from '../state/stores';
import { serveTestApi } from '../test-api/test-api';
import { armSidecars, newExecutionMark } from './arm';
import { type Checkpoint, Checkpoints } from './checkpoints';
import { HoldEnder } from './hold-ender';
import { Lookout } from './lookout';
import type { MachineShare } from './machine-share';
import { recordExecution } from './record';
import { startStack } from './start-stack';
import { suiteOn } from './test-command';
import { Transcripts } from './transcripts';
import { runOnStack, runResetCommand } from './user-commands';
import type { WorkerParts } from './worker-parts';

/** What the workers of one command have in common. */
export interface SharedByWorkers {
  outside: OutsideLog;
  machine: MachineShare;
  /** One for each worker that has started. */
  lookouts: Lookout[];
  switchboard?: Switchboard;
}

/** One stack, and the running of the test against it. */
export class Worker {
  /** Called when a healthy test has passed, and the stack will now be watched for so long. */
  onWatch?: (ms: number) => void;
  private afterTrouble = false;
  private startedUp?: Promise<void>;

  readonly restoreProof: RestoreProof;
  readonly lookout: Lookout;
  private readonly warmUp: TlsWarmUp;
  private readonly checkpoints = new Checkpoints();

  private constructor(
    private readonly parts: WorkerParts,
    private readonly outside: OutsideDesk,
    private readonly shared: SharedByWorkers,
  ) {
    this.restoreProof = new RestoreProof(parts.startingState);
    this.warmUp = new TlsWarmUp(parts.stack.bus, (sidecar) => {
      const text = `Some TLS at ${sidecar} cannot be read, and passes through from now on.`;
      parts.context.emit({ type: 'step', text });
    });
    this.lookout = new Lookout(parts.sidecars, parts.context, shared.lookouts);
    shared.lookouts.push(this.lookout);
  }

  static async start(
    mode: Stack['kind'],
    context: Context,
    shared: SharedByWorkers,
  ): Promise<Worker> {
    const isFurther = shared.lookouts.length > 0;
    const settings = await sidecarSettings(context);
    const outside = new OutsideDesk(shared.outside, context);
    const stack = await startStack(mode, context, {
      attendOutside: outside.attend,
      switchboard: shared.switchboard,
      isFurther,
    });
    outside.watch = stack.watchOutside?.bind(stack);
    try {
      const sidecars = await Sidecars.connect(stack.bus, stack.sidecars, context.signal);
      const api = await serveTestApi(stack.api);
      await stack.api.relay?.open(api.port).catch(async (error: unknown) => {
        await api.close();
        throw error;
      });
      const redactor = redactorFor(context.config);
      redactor.addSecrets([api.token]);
      const stores = new Stores(stack, context, redactor);
      const startingState = new StartingState(stores, stack, context);
      return new Worker(
        {
          context,
          stack,
          sidecars,
          stores,
          queues: new Queues(stack, sidecars, (sentence) => stores.say(sentence)),
          startingState,
          api,
          holds: new HoldEnder(stack.bus, sidecars),
          transcripts: await Transcripts.on(stack.bus, context.config.screen),
          suite: suiteOn(stack, context, outside.testConnections),
          settings,
          redactor,
        },
        outside,
        shared,
      );
    } catch (error) {
      await stack.stop();
      throw error;
    }
  }

  get stack(): Stack {
    return this.parts.stack;
  }

  get redactor(): Redactor {
    return this.parts.redactor;
  }

  get stores(): Stores {
    return this.parts.stores;
  }

  get transcripts(): Transcripts {
    return this.parts.transcripts;
  }

  get blockedRestores(): number {
    return this.parts.startingState.blockedRestores;
  }

  get hasCalledOutside(): boolean {
    return this.outside.hasBeenAsked;
  }

  /** The stack has proved well since its last fault, so a healthy run that now fails is not that fault's doing. */
  noteHealed(): void {
    this.parts.startingState.hasFaulted = false;
  }

  renew(): Promise<void> {
    this.lookout.forget();
    this.checkpoints.forget();
    return this.parts.startingState.renew();
  }

  async stop(): Promise<void> {
    await this.parts.startingState.leave();
    await Promise.all([this.parts.api.close(), this.stack.stop()]);
  }

  /** What the stack does when no test is running. */
  async watchIdle(ms: number, lessons: Lessons): Promise<Traffic> {
    await this.startUp(lessons.restoring);
    await armSidecars(this.parts, newExecutionMark(), [], lessons);
    await sleep(ms, undefined, { signal: this.parts.context.signal });
    return this.parts.sidecars.disarm();
  }

  async record(plan: Plan, lessons: Lessons, substitute?: TestSubstitute): Promise<Recording> {
    await this.startUp(lessons.restoring);
    const lateWork = { ...(lessons.lateWork ?? NO_LATE_LESSONS), isReplay: !!substitute };
    const planned = { stack: this, test: lessons.test?.name, plan, isReplay: !!substitute };
    const recording = await this.shared.machine.run(planned, () =>
      this.checkpoints.record(plan, lessons, substitute, (from) =>
        this.recordOnce(plan, { ...lessons, lateWork }, substitute, from),
      ),
    );
    tapeOf(this.parts.context.config)?.addRecording(recording, plan, lessons);
    return recording;
  }

  /** The rest of the command, such as a script that seeds, runs too. So the state is noted first. */
  async listTests(): Promise<ListedTest[][]> {
    const { suite, startingState } = this.parts;
    if (!(await suite.canList())) return [];
    await this.startUp();
    await startingState.prepare([], false);
    return this.outside.list(() => suite.list());
  }

  /** Runs a command of the user's against the stack, with no execution armed. */
  run(command: string[]): Promise<Ran> {
    return runOnStack(this.parts, command);
  }

  reset(): Promise<void> {
    return runResetCommand(this.parts);
  }

  private async recordOnce(
    plan: Plan,
    lessons: Lessons,
    substitute?: TestSubstitute,
    from?: Checkpoint,
  ): Promise<Recording> {
    const { parts, afterTrouble, onWatch } = this;
    const manner = { afterTrouble, onWatch, substitute, bookmark: from?.bookmark };
    if (from) this.lookout.noteResumption();
    const recording = await this.lookout.record(plan, lessons, (patient) =>
      this.warmUp.repeat(() =>
        this.outside.record(plan, lessons.test, () =>
          recordExecution(parts, plan, patient, manner),
        ),
      ),
    );
    parts.transcripts.end(lessons.test?.name, recording);
    learnSecrets(recording, this.redactor);
    this.afterTrouble = recording.troubles.length + recording.observationFailures.length > 0;
    if (!from) return recording;
    const whole = joined(from.earlier, recording);
    // The next restore must undo the writes of the earlier requests too.
    parts.stores.prompted.note(parts.stores.fronts.bypassed(whole));
    return whole;
  }

  private startUp(taught?: Lessons['restoring']): Promise<void> {
    const { startingState, stack, stores, context } = this.parts;
    return (this.startedUp ??= startingState
      .startUp(taught)
      .then(() => refuseSharedStores(stack, stores.readable, context.config)));
  }
}
