// test/fixtures/booth: a small app with mixed verdicts, whose test can be caught in mid-execution.
import { once } from 'node:events';
import { cpSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { repository, scratch } from './heckler';

export const VERDICTS = {
  'error GET /price': 'recovered',
  'reply-lost GET /price': 'recovered',
  'error POST /charges': 'question',
  'reply-lost POST /charges': 'failed',
  'error POST /receipts': 'question',
  'reply-lost POST /receipts': 'recovered',
};

/** Flags that leave one plan, which recovers. The third run of the test is its first. */
export const ONE_PLAN = ['--faults', 'error', '--operation', 'GET /price'];

export function booth(root = join(scratch(), 'booth')) {
  cpSync(join(repository, 'test/fixtures/booth'), root, { recursive: true });
  return root;
}

export const verdictsOf = ({ executions }) =>
  Object.fromEntries(
    executions
      .slice(1)
      .map(({ faults, verdict }) => [
        faults.map(({ kind, operation }) => `${kind} ${operation}`).join(' + '),
        verdict,
      ]),
  );

const servers = [];
afterAll(() => servers.forEach((server) => server.close().closeAllConnections()));

/**
 * Counts the runs of the booth's test, given `env`, and holds each one `before` and `after` its
 * sale until that handler has finished. Runs 1 and 2 are the healthy ones.
 */
export async function gate(handlers = {}) {
  const state = { runs: 0, env: {} };
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://gate');
    const moment = pathname.slice(1);
    if (moment === 'before') state.runs++;
    await handlers[moment]?.({ ...Object.fromEntries(searchParams), run: state.runs });
    response.end();
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  state.env = { GATE: `http://127.0.0.1:${server.address().port}` };
  return state;
}

/** A gate that holds one run of the test, with its fault armed, from `reached` until `open()`. */
export async function holdAt(heldRun) {
  let arrive, open;
  const reached = new Promise((resolve) => (arrive = resolve));
  const opened = new Promise((resolve) => (open = resolve));
  const state = await gate({
    before: (visit) => visit.run === heldRun && (arrive(visit), opened),
  });
  return Object.assign(state, { reached, open });
}

export const pidOf = async (serviceUrl) => Number(await (await fetch(`${serviceUrl}/pid`)).text());
