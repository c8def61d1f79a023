// The time to a verdict, side by side with the first release, each under its own defaults.
import { copyProject } from '../support/heckler';
import { bareDemo } from './bare-demo';
import { RELEASE, releasedCli } from './released';
import { type Figure, interleave, median, ratio } from './rounds';
import { modes, seconds, timedRun } from './timed-run';

export default async function measure(): Promise<Figure[]> {
  const figures = await compare('Six queries', 'test/fixtures/patient', 'local', { speed: 3 });
  for (const mode of await modes()) {
    const targets = mode === 'compose' ? { speed: 2, cpu: 2 } : {};
    const bare = mode === 'compose' ? bareDemo : undefined;
    figures.push(...(await compare(`The demo, ${mode}`, 'demo-tartan', mode, targets, bare)));
  }
  return figures;
}

/** `bare` times as many runs of the test as today's search made, with no Heckler around them. */
async function compare(title, project, mode, targets, bare = undefined): Promise<Figure[]> {
  let testRuns = 0;
  async function search(cli?: string) {
    const run = await timedRun(copyProject(project), ['--mode', mode], { cli });
    // The result lists one of the two healthy runs.
    if (!cli) testRuns = run.result.executions.length + 1;
    return run;
  }
  const { ours, released, alone } = await interleave(
    {
      ours: () => search(),
      released: () => search(releasedCli()),
      ...(bare && { alone: () => bare(testRuns) }),
    },
    Number(process.env.BENCH_ROUNDS ?? 3),
  );
  const wall = (rounds) => rounds.map(({ total }) => total);
  const cpu = (rounds) => rounds.map((round) => round.cpu);
  const times = (rounds) =>
    `${seconds(median(wall(rounds)))}, ${seconds(median(cpu(rounds)))} of CPU`;
  const lost = ours.flatMap(({ result }, round) => lostFindings(released[round].result, result));
  return [
    { measure: `${title}: ${RELEASE}`, value: times(released) },
    { measure: `${title}: today`, value: times(ours) },
    ratio(`${title}: times as fast`, wall(released), wall(ours), targets.speed),
    ratio(`${title}: times less CPU`, cpu(released), cpu(ours), targets.cpu),
    ...(alone
      ? [
          { measure: `${title}: with no Heckler and no fault`, value: times(alone) },
          ratio(`${title}: the most times as fast that this allows`, wall(released), wall(alone)),
          ratio(`${title}: the most times less CPU`, cpu(released), cpu(alone)),
        ]
      : []),
    {
      measure: `${title}: findings lost`,
      value: [...new Set(lost)].join('; ') || 'none',
      target: 'none',
      met: lost.length === 0,
    },
  ];
}

/** The plans and warning rules that the release reports, and that today's result does not. */
function lostFindings(released, ours): string[] {
  const keyOf = ({ faults }) => faults.map(({ call, kind }) => `${call} ${kind}`).join();
  const open = ({ executions }) => executions.filter(({ question }) => question);
  const openIds = new Set(open(ours).map(({ id }) => id));
  const stoodFor = ours.prunedPlans.filter(({ standIn }) => openIds.has(standIn));
  const kept = new Set([...open(ours), ...stoodFor].map(keyOf));
  const rules = new Set(ours.warnings.map(({ rule }) => rule));
  return [
    ...open(released)
      .filter((execution) => !kept.has(keyOf(execution)))
      .map(({ faults: [{ label, kind }] }) => `${label} [${kind}]`),
    ...released.warnings.map(({ rule }) => rule).filter((rule) => !rules.has(rule)),
  ];
}
