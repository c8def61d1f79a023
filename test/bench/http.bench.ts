// HTTP/1.1 through one proxy on one core. Needs Linux, two cores, haproxy, wrk, redis-server and java.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loneSidecar } from '../support/lone-sidecar';
import type { Processes } from '../support/processes';
import { offFirstCore, ON_FIRST_CORE } from './cores';
import { dependency, haproxy, load, recordedLoad, run } from './http-load';
import { type Figure, interleave, median, ratio } from './rounds';

const SECONDS = 2;
const WIREMOCK = 'wiremock@3.13.2';
const WIREMOCK_WARM_UP_SECONDS = 45;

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

function cpuMicroseconds({ pid }): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
  // proc(5): utime and stime, in ticks of 10 ms.
  return (Number(fields[11]) + Number(fields[12])) * 10_000;
}

async function measure(processes: Processes): Promise<Figure[]> {
  const { port: upstream } = await processes.serve(dependency);
  const start = (command) => processes.serve((port) => [...ON_FIRST_CORE, ...command(port)]);
  const timed =
    (proxy, work = () => load(proxy.port, SECONDS)) =>
    async () => {
      const before = cpuMicroseconds(proxy.child);
      const { requests, rate } = await work();
      return { rate, cpu: (cpuMicroseconds(proxy.child) - before) / requests };
    };

  const sidecar = await loneSidecar(processes, upstream, ON_FIRST_CORE);
  const mock = await start(await wireMock(upstream));
  const contenders = {
    'Heckler, recording': timed(sidecar, () => recordedLoad(sidecar, SECONDS)),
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
  await load(mock.port, WIREMOCK_WARM_UP_SECONDS);
  await interleave(contenders, 2);

  const results = await interleave(contenders);
  const rates = (name) => results[name].map(({ rate }) => rate);
  const against = (ours, theirs, atLeast) =>
    ratio(`${ours}, against ${theirs}`, rates(ours), rates(theirs), atLeast);
  return [
    ...Object.entries(results).map(([name, rounds]) => ({
      measure: name,
      value: `${median(rates(name)).toFixed(0)} req/s, ${median(rounds.map(({ cpu }) => cpu)).toFixed(0)} µs of CPU each`,
    })),
    against('Heckler, recording', 'http-proxy', 2.5),
    against('Heckler, recording', 'WireMock', 1),
    against('Heckler, idle', 'HAProxy', 0.6),
  ];
}

export default () => offFirstCore(measure);
