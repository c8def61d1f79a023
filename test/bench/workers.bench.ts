// The whole command on the demo, starting and removing its stacks included.
import { copyProject } from '../support/heckler';
import { type Figure, interleave, median, ratio } from './rounds';
import { modes, sameVerdicts, seconds, timedRun, verdictsOf } from './timed-run';

export default async function measure(): Promise<Figure[]> {
  const figures = [];
  for (const mode of await modes()) {
    const verdicts = new Set();
    const explore = (workers: string) => async () => {
      const flags = ['--mode', mode, '--free-ports', '--workers', workers];
      const { total, result } = await timedRun(copyProject('demo-tartan'), flags);
      verdicts.add(verdictsOf(result));
      return total;
    };
    const { one, four } = await interleave(
      { one: explore('1'), four: explore('4') },
      Number(process.env.BENCH_ROUNDS ?? 3),
    );
    figures.push(
      { measure: `1 worker, ${mode}`, value: seconds(median(one)) },
      { measure: `4 workers, ${mode}`, value: seconds(median(four)) },
      ratio(`Speed of 4 workers against 1, ${mode}`, one, four, 1.5),
      sameVerdicts(verdicts),
    );
  }
  return figures;
}
