// One habit of a service can do a slightly different harm at each of its statements. Those outcomes are
// one question, which lists them all. Money, and a lost or surplus mail, are always asked about apart.
import { traitsOf } from '../../../wire/protocols';
import type { Call } from '../../model/call';
import type { Execution } from '../../model/execution';
import { groupBy, uniqueBy } from '../../model/group';
import { attemptKey, shapeKey } from '../identity/name';
import { harmedIn, isMoney, isWhole, letsThrough, outsideEffectsOf } from '../outcome/finding/harm';

/** Fewer statements, or fewer harms, may as well be so many separate mistakes. */
const FEWEST_STATEMENTS = 10;
const FEWEST_TOPICS = 3;

export interface Habit {
  /** `shop sends a statement to db again when its reply is lost.` */
  sentence: string;
  /** It joins outcomes only if it accounts for this many topics. */
  fewestTopics: number;
}

const isStatement = ({ protocol }: Call): boolean => traitsOf(protocol).statements !== undefined;

const routeOf = ({ from, to }: Call): string => `${from} ${to}`;

function faultedIn({ calls }: Execution): Call | undefined {
  const [faulted, ...more] = calls.filter(({ fault }) => fault);
  return more.length === 0 ? faulted : undefined;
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
    const { outcome, calls } = execution;
    const [harmed, faulted] = [harmedIn(outcome), faultedIn(execution)];
    const standsAlone = outcome.requests.some(
      (request) =>
        (letsThrough(request) && !request.raced) ||
        (request.harm !== 'clean-failure' && request.effects.some(isMoney)) ||
        outsideEffectsOf(request).some(({ type }) => type !== 'changed'),
    );
    const { crashed, notHealed, stillQueued } = outcome;
    if (!harmed || !faulted || standsAlone || (crashed ?? notHealed ?? stillQueued)) return;

    const { from, to } = faulted;
    const habit = (sentence: string): Habit => ({ sentence, fewestTopics: FEWEST_TOPICS });
    if (harmed.harm === 'race') {
      const writes = calls.some((it) => it.from === to && it.write && isStatement(it));
      if (writes && !this.transacting.has(to))
        return habit(`${to} checks and then writes with no transaction around the two.`);
    }
    if (!isStatement(faulted)) return undefined;
    if (harmed.harm === 'doubled' && wasResent(faulted, execution))
      return {
        sentence: `${from} sends a statement to ${to} again when its reply is lost.`,
        fewestTopics: 2,
      };
    if (harmed.harm === 'half-done' && !isWhole(harmed) && !this.transacting.has(from))
      return habit(
        `${from} writes to ${to} with no transaction, so a failure leaves the earlier steps.`,
      );
    const isQuiet = harmed.harm === 'silent-loss' || harmed.harm === 'wrong-reply';
    if (isQuiet && this.heedless.has(routeOf(faulted)))
      return habit(`${from} mostly goes on when a statement to ${to} fails, as if it had no rows.`);
  }
}
