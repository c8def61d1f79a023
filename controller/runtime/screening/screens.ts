import type { Established } from '../../analysis/interpret/reference';
import type { Context } from '../context';
import type { Worker } from '../execution/worker';
import type { Executor, Healing } from '../executor';
import { Screen } from './screen';

/** The screen of each test, which all the workers share. */
export class Screens {
  private readonly byTest: Map<Established, Screen>;

  /** `teacher` is the worker on which the tests were learned. */
  constructor(
    learned: Established[],
    private readonly teacher: Worker,
    context: Context,
  ) {
    const transcripts = teacher.transcripts.close();
    this.byTest = new Map(
      learned.map((own) => [
        own,
        new Screen(own, transcripts.get(own.reference.test?.name) ?? [], context),
      ]),
    );
  }

  /** `run` is the test's plain executor on this worker. */
  screening(own: Established, worker: Worker, run: Executor): Executor {
    const screen = this.byTest.get(own) as Screen;
    const usesApi = (): boolean =>
      [this.teacher, worker].some(({ transcripts }) =>
        transcripts.usingApi.has(own.reference.test?.name),
      );
    return (plan, terms = {}) => screen.execute(plan, terms, run, usesApi);
  }

  /** Adds to what an executor reports the plans whose screening can no longer be trusted. */
  recalling(execute: Executor): Executor {
    const withRecalls = (
      healing: Healing = { revised: [], notices: [], isLost: false },
    ): Healing => {
      const recalls = [...this.byTest.values()].flatMap((screen) => screen.takeRecall() ?? []);
      return {
        ...healing,
        notices: [...healing.notices, ...recalls.map(({ notice }) => notice)],
        recalled: recalls.flatMap(({ plans }) => plans),
      };
    };
    const executor: Executor = async (plan, terms) => {
      const executed = await execute(plan, terms);
      return { ...executed, healing: withRecalls(executed.healing) };
    };
    executor.finish = async (isBrief) => withRecalls(await execute.finish?.(isBrief));
    return executor;
  }
}
