// HTTP/1.1 through one proxy on one core. Needs Linux, two cores, haproxy, wrk, redis-server and java.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { loneSidecar } from '../support/lone-sidecar';
import type { Processes } from '../support/processes';
import { offFirstCore, ON_FIRST_CORE, throughputs, withCpu } from './cores';
import { dependency, haproxy, load, recording, run } from './http-load';
import { type Figure, interleave, ratio } from './rounds';

const SECONDS = 2;
const WIREMOCK = 'wiremock@3.13.2';
const WIREMOCK_WARM_UP_TURNS = 25;

const httpProxy = (port: number, upstream: number) => `
  const http = require('node:http');
  const agent = new http.Agent({ keepAlive: true });
  const target = 'http://127.0.0.1:${upstream}';
  require('http-proxy').createServer({ target, agent }).on('error', () => {}).listen(${port}, '127.0.0.1');`;

/** WireMock is too large for every install to fetch, so this benchmark fetches it once. */
async function wireMock(upstream: number): Promise<(port: number) => string[]> {
  const folder = '.cache/wiremock/node_modules/wiremock/build';
  if (!existsSync(folder)) {
    await run('npm', ['install', '--prefix', '.cache/wiremock', '--ignore-scripts', WIREMOCK]);
  }
  const jar = join(
    folder,
    readdirSync(folder).find((file) => file.endsWith('.jar')),
  );
  const root = '.cache/wiremock';
  return (port) => [
    ...['java', '-jar', jar, '--bind-address', '127.0.0.1', '--port', port, '--root-dir', root],
    ...['--proxy-all', `http://127.0.0.1:${upstream}`, '--container-threads', '48'],
    ...['--no-request-journal', '--disable-request-logging'],
    ...['--disable-connection-reuse', 'false'],
  ];
}

async function measure(processes: Processes): Promise<Figure[]> {
  const { port: upstream } = await processes.serve(dependency);
  const start = (command) => processes.serve((port) => [...ON_FIRST_CORE, ...command(port)]);
  const timed = (proxy, work = () => load(proxy.port, SECONDS)) => withCpu(proxy, work);

  const sidecar = await loneSidecar(processes, upstream, ON_FIRST_CORE);
  const mock = await start(await wireMock(upstream));
  const contenders = {
    'Heckler, recording': timed(sidecar, () =>
      recording(sidecar, () => load(sidecar.port, SECONDS)),
    ),
    'Heckler, idle': timed(sidecar),
    HAProxy: timed(await start((port) => haproxy(port, `server one 127.0.0.1:${upstream}`))),
    'http-proxy': timed(
      await start((port) => [
        process.execPath,
        '--no-deprecation',
        '-e',
        httpProxy(port, upstream),
      ]),
    ),
    WireMock: timed(mock),
  };
  await interleave({ WireMock: contenders.WireMock }, WIREMOCK_WARM_UP_TURNS);
  await interleave(contenders, 2);

  const results = await interleave(contenders);
  const rates = (name) => results[name].map(({ rate }) => rate);
  const against = (ours, theirs, atLeast) =>
    ratio(`${ours}, against ${theirs}`, rates(ours), rates(theirs), atLeast);
  return [
    ...throughputs(results, 'req/s'),
    against('Heckler, recording', 'http-proxy', 3),
    against('Heckler, recording', 'WireMock', 1),
    against('Heckler, idle', 'HAProxy', 0.6),
  ];
}

export default () => offFirstCore(measure);
