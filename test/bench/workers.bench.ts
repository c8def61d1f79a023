// The whole command with one worker and with `auto`, starting and removing its stacks included.
import { copyProject } from '../support/heckler';
import { type Figure, interleave, median, ratio } from './rounds';
import { modes, sameVerdicts, seconds, timedRun, verdictsOf } from './timed-run';

const SEARCHES = [
  // Never slower, beyond noise.
  { title: 'The demo', project: 'demo-tartan', env: {}, atLeast: 0.9 },
  {
    title: 'Mostly waiting',
    project: 'test/fixtures/chatter',
    env: { CALLS: '24', BODY_BYTES: '6', TIMEOUT_MS: '5000' },
    atLeast: 1.5,
  },
];

export default async function measure(): Promise<Figure[]> {
  const figures = [];
  for (const mode of await modes()) {
    for (const { title, project, env, atLeast } of SEARCHES) {
      const verdicts = new Set();
      const explore = (workers: string) => async () => {
        const flags = ['--mode', mode, '--free-ports', '--workers', workers];
        const { total, result } = await timedRun(copyProject(project), flags, { env });
        verdicts.add(verdictsOf(result));
        return total;
      };
      const { one, auto } = await interleave(
        { one: explore('1'), auto: explore('auto') },
        Number(process.env.BENCH_ROUNDS ?? 3),
      );
      figures.push(
        {
          measure: `${title}, ${mode}: 1 worker, auto`,
          value: `${seconds(median(one))}, ${seconds(median(auto))}`,
        },
        ratio(`${title}, ${mode}: times as fast`, one, auto, atLeast),
        sameVerdicts(verdicts),
      );
    }
  }
  return figures;
}
