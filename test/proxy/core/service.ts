// One service under test control: the test decides when its requests end and when it calls out.
import { EventEmitter, once } from 'node:events';
import { request } from 'node:http';
import { Rig } from '../../support/proxied';
import { httpDependency } from '../../support/raw-http';

export function send(port, path, headers = {}, body = undefined) {
  const method = body === undefined ? 'GET' : 'POST';
  return new Promise((resolve, reject) => {
    const options = { host: '127.0.0.1', port, method, path, headers, agent: false };
    const asked = request(options, (reply) =>
      reply.resume().on('end', () => resolve(reply.statusCode)),
    );
    asked.on('error', reject).end(body);
  });
}

/** `peers` overrides how the sidecar is told of the other party of entry and outbound calls. */
export async function service({ peers = {}, handle = undefined } = {}) {
  const rig = new Rig();
  const arrivals = new EventEmitter();
  const app = await httpDependency((seen, response) => arrivals.emit(seen.url, seen, response));
  const dependency = await httpDependency(handle);
  const ports = {
    test: await rig.through('app', 'inbound', app.port, peers.entry ?? { service: null }),
    other: await rig.through('app', 'inbound', app.port, { service: 'other' }),
    out: await rig.through(
      'app',
      'outbound',
      dependency.port,
      peers.out ?? { service: 'dependency' },
    ),
  };

  return Object.assign(rig, {
    ports,
    entered: app.handled,
    received: dependency.handled,

    /** Resolves once the request is in the service, where it stays until `reply()`. */
    async enter(path, { mark = undefined, from = 'test', headers = {}, body = undefined } = {}) {
      const marked = mark === undefined ? headers : { ...headers, 'heckler-execution': mark };
      const arrived = once(arrivals, path);
      const answered = send(ports[from], path, marked, body).catch(() => {});
      const [seen, response] = await arrived;
      return {
        mark: seen.headers['heckler-execution'],
        reply: async () => {
          response.end();
          await answered;
        },
      };
    },

    /** The service calls its dependency. */
    call: (path, headers = {}, body = undefined) => send(ports.out, path, headers, body),
  });
}

export const keyOf = (entered) => entered.mark.split(';')[1];

export const sighted = ({ tally }) =>
  tally.sightings.map(({ from, operation, reason }) => `${from} ${operation}: ${reason}`);

/** The settings of `--settle`, under which a call that comes later belongs to no request. */
export const fixedWindow = (settleMs) => ({
  settleMs,
  lateWork: { origins: [], jobTables: [], reachMs: settleMs },
});
