// One habit of a service can do a slightly different harm at each of its statements. Those outcomes are
// one question, which lists them all. Money and mails never hide among the service's own records.
import { outage } from '../../../wire/faults/outage';
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { RequestDifference } from '../../model/difference';
import type { Execution } from '../../model/execution';
import { groupBy, uniqueBy } from '../../model/group';
import { attemptKey, shapeKey } from '../identity/name';
import { harmedIn, isMoney, letsThrough, outsideEffectsOf } from '../outcome/finding/harm';

/** Fewer statements, or fewer harms, may as well be so many separate mistakes. */
const FEWEST_STATEMENTS = 10;
const FEWEST_TOPICS = 3;

export interface Habit {
  /** `shop sends a statement to db again when its reply is lost.` */
  sentence: string;
  /** It joins outcomes only if it accounts for this many topics. */
  fewestTopics: number;
  /** It joins outcomes even if their harms differ. */
  spansHarms?: boolean;
}

const isStatement = ({ protocol }: Call): boolean => traitsOf(protocol).statements !== undefined;

const routeOf = ({ from, to }: Call): string => `${from} ${to}`;

/** The call of an execution's only fault. An outage refuses that call's retries too. */
function faultedIn({ plan, calls }: Execution): Call | undefined {
  const [faulted, ...more] = calls.filter(({ fault }) => fault);
  const isOutage = plan.length === 1 && more.every(({ fault }) => fault?.startsWith(outage.name));
  return more.length === 0 || isOutage ? faulted : undefined;
}

const wasResent = (faulted: Call, { calls }: Execution): boolean =>
  calls.some(
    (call) =>
      call.parent === faulted.parent &&
      call.occurrence === faulted.occurrence + 1 &&
      attemptKey(call) === attemptKey(faulted),
  );

/** What all the executions of a run show of how its services treat their databases. */
export class Habits {
  /** The routes on which most failed statements neither were sent again nor failed their request. */
  private readonly heedless: Set<string>;
  private readonly transacting: Set<string>;

  constructor(executions: Execution[]) {
    const failures = executions.flatMap((execution) => {
      const call = faultedIn(execution);
      if (!call || !isStatement(call) || call.succeeded || wasResent(call, execution)) return [];
      const caller = execution.calls.find(({ id }) => id === call.parent);
      return caller?.ending === 'replied' ? { call, wentOn: caller.succeeded } : [];
    });
    const routes = [...groupBy(failures, ({ call }) => routeOf(call))].filter(([, all]) => {
      const count = (some: typeof failures): number =>
        uniqueBy(some, ({ call }) => shapeKey(call)).length;
      const ignored = count(all.filter(({ wentOn }) => wentOn));
      return ignored >= FEWEST_STATEMENTS && 2 * ignored > count(all);
    });
    this.heedless = new Set(routes.map(([route]) => route));
    this.transacting = new Set(
      executions.flatMap(({ calls }) => calls.flatMap((it) => (it.uncommitted ? it.from : []))),
    );
  }

  causeOf(execution: Execution): Habit | undefined {
    const { requests, crashed, notHealed, stillQueued } = execution.outcome;
    const [harmed, faulted] = [harmedIn(execution.outcome), faultedIn(execution)];
    const isLetIn = requests.some((request) => letsThrough(request) && !request.raced);
    if (!faulted || isLetIn || (notHealed ?? stillQueued)) return undefined;
    const touchesMoney = requests.some(
      ({ harm, effects }) => harm !== 'clean-failure' && effects.some(isMoney),
    );
    if (crashed) return touchesMoney ? undefined : dying(faulted, crashed);
    if (!harmed) return undefined;

    const afterWork = this.afterWork(faulted, harmed, touchesMoney);
    const leavesApp = requests.some((request) =>
      outsideEffectsOf(request).some(({ type }) => type !== 'changed'),
    );
    if (afterWork ?? (touchesMoney || leavesApp)) return afterWork;
    return this.racing(faulted, harmed, execution) ?? this.ofStatement(faulted, harmed, execution);
  }

  /** The request's records are all there, so the failure came only after its transaction. */
  private afterWork(
    faulted: Call,
    { harm, effects }: RequestDifference,
    touchesMoney: boolean,
  ): Habit | undefined {
    const { from, to } = faulted;
    const unusual = effects.filter(({ type }) => type !== 'remains');
    const lacksOnlyNews = unusual.every(
      (effect) => effect.type === 'missing' && effect.leavesApp && !isMoney(effect),
    );
    if (!isStatement(faulted) || !this.transacting.has(from) || !lacksOnlyNews) return undefined;
    if (harm === 'half-done')
      return habit(
        `${from} reports a failure though its work in ${to} is committed${touchesMoney ? ', and money has moved' : ''}.`,
        2,
      );
    if (harm === 'silent-loss' && !touchesMoney)
      return habit(`${from} drops what it was to send if a statement to ${to} fails late.`, 2);
  }

  private racing(
    { to }: Call,
    { harm, raced }: RequestDifference,
    { calls }: Execution,
  ): Habit | undefined {
    if (!calls.some((it) => it.from === to && it.write && isStatement(it))) return undefined;
    if (raced && this.transacting.has(to))
      return {
        ...habit(`The transactions of ${to} let two requests at once both pass its checks.`),
        spansHarms: true,
      };
    if (harm === 'race' && !this.transacting.has(to))
      return habit(`${to} checks and then writes with no transaction around the two.`);
  }

  private ofStatement(
    faulted: Call,
    harmed: RequestDifference,
    execution: Execution,
  ): Habit | undefined {
    const { from, to } = faulted;
    if (!isStatement(faulted)) return undefined;
    if (harmed.harm === 'doubled' && wasResent(faulted, execution))
      return habit(`${from} sends a statement to ${to} again when its reply is lost.`, 2);
    if (harmed.harm === 'half-done' && !this.transacting.has(from))
      return habit(
        `${from} writes to ${to} with no transaction, so a failure leaves the earlier steps.`,
      );
    const isQuiet = harmed.harm === 'silent-loss' || harmed.harm === 'wrong-reply';
    if (isQuiet && this.heedless.has(routeOf(faulted)))
      return habit(`${from} mostly goes on when a statement to ${to} fails, as if it had no rows.`);
  }
}

const habit = (sentence: string, fewestTopics = FEWEST_TOPICS): Habit => ({
  sentence,
  fewestTopics,
});

function dying({ from, to }: Call, crashed: string[]): Habit | undefined {
  if (crashed.join() !== from) return undefined;
  return { ...habit(`${from} dies when a call to ${to} fails.`, 2), spansHarms: true };
}
