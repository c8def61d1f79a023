// A sidecar's resident memory: idle, and over a million recorded calls.
import { loneSidecar } from '../support/lone-sidecar';
import type { Processes } from '../support/processes';
import { offFirstCore, ON_FIRST_CORE } from './cores';
import { dependency, load, recording } from './http-load';
import { type Figure, median } from './rounds';

const CALLS = 1_000_000;
const LONGEST_SECONDS = 600;

async function measure(processes: Processes): Promise<Figure[]> {
  const { port } = await processes.serve(dependency);
  const sidecar = await loneSidecar(processes, port, ON_FIRST_CORE);
  const idle = (await sidecar.memory()).residentMiB;

  const samples = [];
  for (let calls = 0; calls < CALLS;) {
    if (samples.length === LONGEST_SECONDS) throw new Error(`only ${calls} calls in the time`);
    calls += (await recording(sidecar, () => load(sidecar.port, 1))).requests;
    samples.push((await sidecar.memory()).residentMiB);
  }
  // The first quarter is left out, as the heap and the compiled code are still reaching their size.
  const quarter = Math.floor(samples.length / 4);
  const [early, late] = [samples.slice(quarter, 2 * quarter), samples.slice(-quarter)].map(median);
  return [
    { measure: 'Idle', value: `${idle.toFixed(0)} MiB`, target: 'under 80 MiB', met: idle < 80 },
    {
      measure: 'Second and last quarter of a million calls',
      value: `${early.toFixed(0)} MiB, then ${late.toFixed(0)} MiB`,
      target: 'growth under 10%',
      met: late < early * 1.1,
    },
  ];
}

export default () => offFirstCore(measure);
