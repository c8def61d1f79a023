// The real CLI against one kept stack, whose parts are harmed while a fault is armed.
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { LEASE_MS } from '../../controller/runtime/sidecars/sidecars';
import { booth, gate, holdAt, ONE_PLAN, verdictsOf } from '../support/booth';
import { docker, leftovers, uniqueName } from '../support/compose';
import { heckler, scratch, startHeckler } from '../support/heckler';
import { describeWith } from '../support/requires';

const RUN = ['run', '--json', '--mode', 'compose'];
const SIDECAR = 'heckler-sidecar-shop';
/** The sidecar's process is the child of its container's first. */
const KILL_PROCESS = 'kill -KILL $(grep -lx "PPid:.1" /proc/[0-9]*/status | cut -d/ -f3)';

describeWith(['docker', 'curl'], 'a run on Compose', () => {
  const root = booth(join(scratch(), uniqueName('booth')));
  let project;
  const compose = (...args) => docker(['compose', '--project-name', project, ...args]);

  beforeAll(async () => {
    ({ project } = (await heckler(root, ['up', '--json'])).json);
  });
  afterAll(async () => {
    await heckler(root, ['down']);
    expect(await leftovers(root)).toEqual([]);
  });

  // Each comes after the sale, when the fault has fired and the test is about to pass.
  test('runs an execution again whenever a part of the stack was harmed during it', async () => {
    const harms = new Map([
      [3, ['kill', 'heckler-bus']],
      [5, ['exec', '-T', SIDECAR, 'sh', '-c', KILL_PROCESS]],
      [7, ['kill', SIDECAR]],
      [9, ['kill', 'shop']],
    ]);
    const counted = await gate({
      after: ({ run }) => harms.has(run) && compose(...harms.get(run)),
    });
    const flags = ['--faults', 'error,reset,reply-lost,reply-error', '--operation', 'GET /price'];
    const { code, json } = await heckler(root, [...RUN, ...flags], counted);
    expect(Object.values(verdictsOf(json))).toEqual(Array(4).fill('recovered'));
    // Two healthy runs, two tries of each plan, and the check of healing.
    expect([code, counted.runs]).toEqual([0, 11]);
  }, 240_000);

  test('is incomplete when the bus is paused in every try of an execution', async () => {
    // The fifth run is healthy, and shows that the plan is worth two more tries.
    const tries = [3, 4, 6, 7];
    const pausing = await gate({
      after: ({ run }) => tries.includes(run) && compose('pause', 'heckler-bus'),
    });
    const { code, json } = await heckler(root, [...RUN, ...ONE_PLAN], pausing);
    expect(json.executions[1]).toMatchObject({
      test: 'passed',
      verdict: 'inconclusive',
      reasons: expect.arrayContaining(['The bus was paused.']),
    });
    expect(code).toBe(4);
  }, 240_000);

  test('leaves no fault armed when its controller is killed', async () => {
    const held = await holdAt(3);
    const flags = ['--faults', 'outage', '--operation', 'GET /price'];
    const { child, done } = startHeckler(root, [...RUN, ...flags], held);
    const visit = await held.reached;
    const sale = async ({ shop, mark }) => {
      const headers = { 'heckler-execution': mark, connection: 'close' };
      return (await fetch(`${shop}/sales`, { method: 'POST', headers })).status;
    };
    child.kill('SIGKILL');
    await done;
    // A fault is on the first sale only, so the lease cannot be polled for.
    await sleep(LEASE_MS + 2000);
    expect(await sale(visit)).toBe(200);

    // The same request does meet the fault while a controller lives.
    const again = await holdAt(3);
    const resumed = startHeckler(root, [...RUN, ...flags], again);
    expect(await sale(await again.reached)).toBe(502);
    again.open();
    expect((await resumed.done).json.state).toBe('finished');
  });
});
