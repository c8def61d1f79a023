import { HecklerError } from '../../../wire/errors';
import type { OutsideReply } from '../../../wire/outside';
import type { SuiteTest } from '../../model/suite';
import type { ReadRequest } from './matching';

/** The tests that one run of a command holds. Null stands for all of them. */
export interface TestScope {
  command: string;
  tests: string[] | null;
}

/** A request that really went out. */
export interface SentRequest extends ReadRequest {
  to: string;
  /** Absent for one that the app made with no test running. */
  scope?: TestScope;
  /** Resolves to null where no whole reply came. */
  reply: Promise<OutsideReply | null>;
  /** The places whose values differed between healthy runs. */
  varying: Set<string>;
  /** The runs in which it answered the healthy app, by `keyOf` their scopes. */
  usedBy: Set<string>;
}

export const scopeOf = (command: unknown, test?: SuiteTest): TestScope => ({
  command: JSON.stringify(command),
  tests: test?.selection?.tests.map(({ id }) => `${test.selection?.runner} ${id}`) ?? null,
});

export const keyOf = (scope?: TestScope): string => JSON.stringify(scope) ?? '';

export const overlap = ({ tests: a }: TestScope, { tests: b }: TestScope): boolean =>
  !a || !b || a.some((test) => b.includes(test));

const TEST_FAILURES = ['healthy-test-failed', 'leaked-state', 'test-timed-out'];

const logs = new WeakMap<AbortSignal, OutsideLog>();

/** All that one command has sent outside, from any of its stacks. It is kept in memory only. */
export class OutsideLog {
  readonly sent: SentRequest[] = [];
  /** Why a search would have to reach each of these for real. */
  readonly needed = new Map<string, string>();
  /** The hosts that have not got some call. */
  readonly spared = new Set<string>();
  private readonly passed: TestScope[] = [];
  private stacks = 0;

  /** A command has one signal, and may start stacks many times, as `replay` and `upgrade` do. */
  static of(signal: AbortSignal): OutsideLog {
    if (!logs.has(signal)) logs.set(signal, new OutsideLog());
    return logs.get(signal) as OutsideLog;
  }

  /** Says whether it is the command's first. */
  addStack(): boolean {
    return this.stacks++ === 0;
  }

  /** Whether these tests have yet to have their one real run. Start-up ends with the first. */
  isDue(scope?: TestScope): boolean {
    if (!scope) return this.passed.length === 0;
    const covers = ({ command, tests }: TestScope): boolean =>
      command === scope.command && (!tests || !!scope.tests?.every((it) => tests.includes(it)));
    return !this.passed.some(covers);
  }

  notePassed(scope: TestScope): void {
    if (this.isDue(scope)) this.passed.push(scope);
  }

  /** A healthy test may have failed only because a host outside did not get its calls. */
  explained(error: unknown): unknown {
    if (!(error instanceof HecklerError) || !TEST_FAILURES.includes(error.code)) return error;
    if (this.spared.size === 0) return error;
    const hosts = [...this.spared];
    const next = `Heckler answered for ${hosts.join(', ')}, outside the stack. If the test needs those calls to arrive, pass --allow-outside ${hosts.join(',')}. Otherwise: ${error.next}`;
    return new HecklerError(error.code, error.message, next, error.detail);
  }

  refuseIfNeeded(): void {
    if (this.needed.size === 0) return;
    const hosts = [...this.needed.keys()];
    throw new HecklerError(
      'outside-host',
      `A run of the test reaches ${hosts.join(', ')}, outside the private stack, in a way that Heckler cannot answer from a recording. A search would repeat that in every execution, so it has stopped.`,
      `Point the app at a service of the stack, or pass --allow-outside ${hosts.join(',')} if repeated calls do no harm there. On Compose, --block-outside refuses such calls.`,
      [...this.needed].map(([to, what]) => `${to}: ${what}`).join('\n'),
    );
  }
}
