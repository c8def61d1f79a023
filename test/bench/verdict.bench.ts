// The time to a verdict, side by side with the first release, each under its own defaults.
import { copyProject } from '../support/heckler';
import { bareDemo } from './bare-demo';
import { RELEASE, releasedCli } from './released';
import { type Figure, interleave, median, ratio } from './rounds';
import { modes, seconds, timedRun } from './timed-run';

/** Two healthy runs, and four faults on each of six calls. */
const DEMO_EXECUTIONS = 26;

export default async function measure(): Promise<Figure[]> {
  const figures = await compare('Six queries', 'test/fixtures/patient', 'local', { speed: 3 });
  for (const mode of await modes()) {
    const [targets, bare] =
      mode === 'compose' ? [{ speed: 2, cpu: 2 }, () => bareDemo(DEMO_EXECUTIONS)] : [{}];
    figures.push(...(await compare(`The demo, ${mode}`, 'demo-tartan', mode, targets, bare)));
  }
  return figures;
}

async function compare(title, project, mode, targets, bare = undefined): Promise<Figure[]> {
  const search = (cli?: string) => () => timedRun(copyProject(project), ['--mode', mode], { cli });
  const { ours, released, alone } = await interleave(
    { ours: search(), released: search(releasedCli()), ...(bare && { alone: bare }) },
    Number(process.env.BENCH_ROUNDS ?? 3),
  );
  const [wall, cpu] = ['total', 'cpu'].map((kind) =>
    [released, ours, alone ?? []].map((rounds) => rounds.map((round) => round[kind])),
  );
  const lost = ours.flatMap(({ result }, round) => lostFindings(released[round].result, result));
  const times = (at: number) => `${seconds(median(wall[at]))}, ${seconds(median(cpu[at]))} of CPU`;
  return [
    { measure: `${title}: ${RELEASE}`, value: times(0) },
    { measure: `${title}: today`, value: times(1) },
    ratio(`${title}: times as fast`, wall[0], wall[1], targets.speed),
    ratio(`${title}: times less CPU`, cpu[0], cpu[1], targets.cpu),
    ...(alone
      ? [
          { measure: `${title}: with no Heckler and no fault`, value: times(2) },
          ratio(`${title}: the most times as fast that this allows`, wall[0], wall[2]),
          ratio(`${title}: the most times less CPU`, cpu[0], cpu[2]),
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
