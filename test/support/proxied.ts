// Real sidecars in front of a loopback port, with a stand-in for the controller.
//
//   const stack = await proxied(port, { sidecars: 2 });   // clients connect to stack.port
//   await stack.arm({ fault: 'reply-lost', protocol: 'redis', operation: 'SET .*', occurrence: 2 });
//   ...run a client...
//   const { calls, tally, fired } = await stack.disarm();
//
// Whatever is started here is closed after each test, or after the suite if started in beforeAll.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { MemoryBus } from '../../bus/memory';
import { dial as dialLoopback } from '../../local/ports';
import { Sidecar } from '../../proxy/sidecar';
import { arming } from './arming';
import { until } from './heckler';

export const CALLER = 'app';
export const CALLEE = 'dependency';

const closers = [];
let kept = 0;
const closeFrom = async (index) => {
  for (const close of closers.splice(index).reverse()) await close();
};
beforeEach(() => void (kept = closers.length));
afterEach(() => closeFrom(kept));
afterAll(() => closeFrom(0));

/** Starts a net, http or http2 server on a free loopback port, and returns the port. */
export async function listen(server) {
  const sockets = new Set();
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => {
    server.close();
    sockets.forEach((socket) => socket.destroy());
  });
  return server.address().port;
}

/** A connected socket that stays open when its peer half-closes. */
export async function dial(port) {
  const socket = await dialLoopback(port);
  closers.push(() => socket.destroy());
  return socket.on('error', () => {});
}

/** Accepts connections, and hands each to `accept` with a new one to `port`. */
function forward(port, accept) {
  const options = { allowHalfOpen: true, pauseOnConnect: true, noDelay: true };
  return listen(
    createServer(options, (client) =>
      dial(port).then(
        (upstream) => accept(client, upstream),
        () => client.resetAndDestroy(),
      ),
    ),
  );
}

/** A target with defaults: the first HTTP call from the caller under the entry request. */
export const target = (overrides) => ({
  id: 'faulted',
  parent: 'entry',
  from: CALLER,
  to: CALLEE,
  protocol: 'http',
  operation: '.*',
  except: [],
  content: {},
  occurrence: 1,
  ...overrides,
});

/** Sidecars on one bus, and the controller's half of the conversation with them. */
export class Rig {
  bus = new MemoryBus();
  sidecars = new Map();
  notices = [];
  refusals = [];
  /** Set to false to leave entry requests waiting. */
  admits = true;
  execution = null;
  /** Set before the first sidecar is made, for the sidecars to open TLS. */
  authority = undefined;
  /** Likewise, for them to ask before anything leaves the stack. */
  outside = undefined;
  #rounds = 0;
  #awaited = new Map();

  constructor() {
    void this.bus.subscribe('notices', (notice) => {
      this.notices.push(notice);
      if (notice.type === 'status') this.#awaited.get(notice.round)?.(notice);
      if (notice.type === 'waiting' && this.admits) this.admit(notice.ticket);
    });
    void this.bus.subscribe('refusals', (refusal) => this.refusals.push(refusal));
    closers.push(() => this.close());
  }

  /** A port that leads through the service's sidecar to `port`. `peer` adds to `Intercepted.peer`. */
  async through(service, direction, port, peer) {
    if (!this.sidecars.has(service)) {
      const created = new Sidecar({
        id: service,
        service,
        addresses: () => [],
        outside: this.outside,
        authority: this.authority && (async () => this.authority),
      });
      this.sidecars.set(service, created);
      await created.connect(this.bus);
    }
    return forward(port, (client, upstream) =>
      this.sidecars.get(service).intercept({
        direction,
        client,
        upstream,
        redial: () => dial(port),
        peer: { address: '127.0.0.1', port, ...peer },
      }),
    );
  }

  admit(ticket) {
    this.bus.publish('orders', { type: 'admit', ticket });
  }

  /** Sends an order, and resolves with every sidecar's status. */
  order(order) {
    const round = String(++this.#rounds);
    const statuses = [];
    return new Promise((resolve) => {
      if (this.sidecars.size === 0) resolve(statuses);
      this.#awaited.set(round, (status) => {
        if (statuses.push(status) === this.sidecars.size) resolve(statuses);
      });
      this.bus.publish('orders', { ...order, round });
    });
  }

  /** Starts an execution, and returns the value that marks a request as part of it. */
  async arm(overrides = {}) {
    this.execution = `execution-${this.#rounds}`;
    this.notices = [];
    await this.order({ type: 'arm', arming: arming(this.execution, overrides) });
    return this.execution;
  }

  async status(service = CALLER) {
    return (await this.order({ type: 'poll' })).find((status) => status.service === service);
  }

  /** Resolves once a fault keeps a call waiting. */
  holding(service = CALLER) {
    return until(async () => (await this.status(service)).holding > 0, 'a held call');
  }

  /** The records sent so far in this execution, in the order in which their calls began. */
  get records() {
    return this.notices
      .flatMap((notice) => (notice.execution === this.execution && notice.calls) || [])
      .sort((a, b) => a.startedAt - b.startedAt);
  }

  /** Resolves with the finished calls, entry requests apart, once there are this many. */
  async recorded(count = 1) {
    const calls = () => this.records.filter((record) => record.parentKey !== null);
    await until(() => calls().length >= count, `${count} recorded calls`);
    return calls();
  }

  /** `calls` leaves out entry requests. `tally` is the first sidecar's; `tallies` has all. */
  async disarm() {
    const statuses = await this.order({ type: 'disarm' });
    const tallies = Object.fromEntries(statuses.map(({ service, tally }) => [service, tally]));
    return {
      calls: this.records.filter((record) => record.parentKey !== null),
      entries: this.records.filter((record) => record.parentKey === null),
      fired: statuses.flatMap((status) => status.fired),
      tally: tallies[CALLER] ?? statuses[0]?.tally,
      tallies,
    };
  }

  close() {
    this.sidecars.forEach((sidecar) => sidecar.close());
  }
}

/** A rig whose client plays the caller, while a marked entry request is open in that service. */
class Proxied extends Rig {
  port;
  entryPort;
  #entry;

  /**
   * `fault` lands on the call that `protocol`, `operation` (a RegExp source), `content` and
   * `occurrence` select. `targets` adds more, made with `target`. The rest overrides the arming.
   */
  async arm({
    fault,
    protocol = 'http',
    operation = '.*',
    content = {},
    occurrence = 1,
    from = CALLER,
    to = CALLEE,
    targets = [],
    ...settings
  } = {}) {
    const execution = await super.arm({
      ...settings,
      targets: [
        target({ id: 'entry', parent: null, from: 'test', to: CALLER }),
        ...(fault ? [target({ fault, protocol, operation, content, occurrence, from, to })] : []),
        ...targets,
      ],
    });
    if (this.sidecars.size === 0) return execution;
    this.#entry?.destroy();
    this.#entry = await dial(this.entryPort);
    this.#entry.write(`GET /entry HTTP/1.1\r\nheckler-execution: ${execution}\r\n\r\n`);
    await once(this.#entry, 'data');
    return execution;
  }
}

/** Zero, one or two sidecars (the caller's outbound, then the callee's inbound) before a port. */
export async function proxied(port, { sidecars = 1, authority = undefined, outside = false } = {}) {
  const stack = new Proxied();
  stack.authority = authority;
  if (outside) stack.outside = { sharesNetwork: false };
  stack.port = port;
  if (sidecars === 0) return stack;
  if (sidecars === 2)
    stack.port = await stack.through(CALLEE, 'inbound', port, { service: CALLER });
  stack.port = await stack.through(CALLER, 'outbound', stack.port, {
    service: outside ? null : CALLEE,
    port,
  });
  // An interim reply shows that the entry request has arrived, and leaves it in flight.
  const neverAnswers = createServer((socket) =>
    socket.once('data', () => socket.write('HTTP/1.1 102 Processing\r\n\r\n')),
  );
  stack.entryPort = await stack.through(CALLER, 'inbound', await listen(neverAnswers), {
    service: null,
  });
  return stack;
}

/**
 * Runs `workload(port)` direct, through one recording sidecar, through two, and through two idle
 * ones, and expects the same result each time. `port` may be a function that starts a fresh
 * server. Returns the direct result, with what `disarm` gave for two sidecars.
 */
export async function expectTransparent(port, workload, settings = {}) {
  const run = async (sidecars, armed) => {
    const stack = await proxied(typeof port === 'function' ? await port() : port, { sidecars });
    if (armed) await stack.arm(settings);
    const result = await workload(stack.port);
    return { result, ...(await stack.disarm()) };
  };
  const { result: direct } = await run(0, false);
  const [one, two, idle] = [await run(1, true), await run(2, true), await run(2, false)];
  expect({ one: one.result, two: two.result, idle: idle.result }).toEqual({
    one: direct,
    two: direct,
    idle: direct,
  });
  return two;
}

/** Cuts bytes into pieces of 1 to `longest` bytes, the same way for the same seed. */
export function split(bytes, seed, longest = 16) {
  const pieces = [];
  let state = seed >>> 0;
  for (let at = 0; at < bytes.length;) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    pieces.push(bytes.subarray(at, (at += 1 + ((state >>> 8) % longest))));
  }
  return pieces;
}

/** Writes the pieces so that a reader in this process gets each on its own. */
export async function writeSplit(socket, bytes, seed, longest) {
  for (const piece of split(Buffer.from(bytes), seed, longest)) {
    await new Promise((resolve) => socket.write(piece, () => setImmediate(resolve)));
  }
}

/** A port that leads to `port`, re-splitting both directions at seeded points. */
export function resplit(port, seed, longest) {
  const pass = (from, to) => {
    let sent = Promise.resolve();
    const then = (step) => void (sent = sent.then(step));
    from.on('data', (chunk) => then(() => writeSplit(to, chunk, seed++, longest)));
    from.on('end', () => then(() => to.end()));
    from.on('error', () => then(() => to.destroy()));
    from.resume();
  };
  return forward(port, (client, upstream) => {
    pass(client, upstream);
    pass(upstream, client);
  });
}
