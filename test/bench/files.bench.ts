// What reading and restoring a volume add to one execution that changes three of its files.
import { startComposeStack } from '../../compose';
import { AgentLink, AgentStore } from '../../state';
import { composeOptions, docker, projectOf } from '../support/compose';
import { type Figure, median } from './rounds';

const FILES = 20_000;
const TARGET_MS = 150;

/** A hundred files to a folder. */
const filling = (from: number, to: number, bytes: number) => `
  const content = crypto.randomBytes(${bytes});
  for (let n = ${from}; n < ${to}; n++) {
    fs.mkdirSync('/data/' + Math.floor(n / 100), { recursive: true });
    fs.writeFileSync('/data/' + Math.floor(n / 100) + '/' + n, content);
  }`;

const CHANGE = 'echo new >/data/0/new; echo more >>/data/1/100; rm /data/2/200';

/** A look before the request, at its reply and at the end, and a restore. */
async function execute(stores, run): Promise<number> {
  let ms = 0;
  const timed = async (work) => {
    const startedAt = performance.now();
    const results = await Promise.all(stores.map(work));
    ms += performance.now() - startedAt;
    return results.flat();
  };
  await timed((store) => store.diff());
  await run('sh', '-c', CHANGE);
  if ((await timed((store) => store.diff())).length !== 3) throw new Error('A change was missed.');
  await timed((store) => store.diff());
  await timed((store) => store.restore());
  return ms;
}

async function measure(stack, run) {
  const startedAt = performance.now();
  const link = new AgentLink(() => stack.startFileAgent([]), { restores: true, allowed: [] });
  const stores = [new AgentStore(link, 'databases'), new AgentStore(link, 'files')];
  await Promise.all(stores.map((store) => store.snapshot()));
  const snapshotS = (performance.now() - startedAt) / 1000;
  const times = [];
  for (let round = 0; round < Number(process.env.BENCH_ROUNDS ?? 7); round++) {
    times.push(await execute(stores, run));
  }
  return { ms: median(times), snapshotS };
}

export default async function files(): Promise<Figure[]> {
  const app = { image: 'node:24-slim', command: 'sleep 9999', volumes: ['data:/data'] };
  const root = projectOf({
    'compose.yaml': JSON.stringify({ services: { app }, volumes: { data: {} } }),
  });
  const stack = await startComposeStack(composeOptions(root));
  const run = (...command) =>
    docker(['compose', 'exec', '-T', 'app', ...command], { cwd: root, env: stack.env });
  try {
    await run('node', '-e', filling(0, FILES, 50_000));
    const small = await measure(stack, run);
    await run('node', '-e', filling(FILES, 10 * FILES, 100));
    const large = await measure(stack, run);
    return [
      {
        measure: '20,000 files and 1 GB',
        value: `${small.ms.toFixed(0)} ms`,
        target: `at most ${TARGET_MS} ms`,
        met: small.ms <= TARGET_MS,
      },
      {
        measure: '200,000 files',
        value: `${large.ms.toFixed(0)} ms`,
        target: 'at most ten times that',
        met: large.ms <= 10 * small.ms,
      },
      {
        measure: 'The snapshot at each size, once for a stack',
        value: `${small.snapshotS.toFixed(1)} and ${large.snapshotS.toFixed(1)} s`,
      },
    ];
  } finally {
    await stack.stop();
  }
}
