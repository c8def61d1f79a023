// Unary RPCs through one relay on one core. Needs Linux, two cores, h2load and redis-server.
import { writeFileSync } from 'node:fs';
import { loneSidecar, MARK } from '../support/lone-sidecar';
import type { Processes } from '../support/processes';
import { offFirstCore, ON_FIRST_CORE, throughputs, withCpu } from './cores';
import { recording, run } from './http-load';
import { type Figure, interleave, ratio } from './rounds';

const SECONDS = 2;
const MESSAGE_FILE = '.cache/bench/message.grpc';
const METHOD = '/shop.Seats/Reserve';

/** Echoes the request's message. It is bare node:http2, so that it is not the slowest part. */
const dependency = (port: number) => `
  require('node:http2').createServer().on('stream', (stream) => {
    stream.on('error', () => {}).once('data', (message) => {
      if (stream.closed) return;
      stream.respond({ 'content-type': 'application/grpc' }, { waitForTrailers: true });
      stream.on('wantTrailers', () => stream.sendTrailers({ 'grpc-status': '0' })).end(message);
    });
  }).listen(${port}, '127.0.0.1');`;

/** Passes bytes and metadata on, and decodes and records nothing. */
const grpcJsRelay = (port: number, upstream: number) => `
  const grpc = require('@grpc/grpc-js');
  const options = { 'grpc.enable_channelz': 0, 'grpc.enable_http_proxy': 0 };
  const client = new grpc.Client('127.0.0.1:${upstream}', grpc.credentials.createInsecure(), options);
  const same = (bytes) => bytes;
  const relay = ({ request, metadata }, reply) =>
    client.makeUnaryRequest('${METHOD}', same, same, request, metadata, reply);
  const server = new grpc.Server(options);
  server.register('${METHOD}', relay, same, same, 'unary');
  server.bindAsync('127.0.0.1:${port}', grpc.ServerCredentials.createInsecure(), () => {});`;

/** Ten fields of text and ten numbers: 100 bytes, with gRPC's prefix before them. */
function framedMessage(): Buffer {
  const fields = Array.from({ length: 10 }, (_, n) => [
    0x0a,
    6,
    ...Buffer.from(`seat-${n}`),
    0x10,
    n,
  ]).flat();
  return Buffer.from([0, 0, 0, 0, fields.length, ...fields]);
}

/** Marked RPCs on 4 connections, 8 at a time on each. */
async function load(port: number) {
  const message = framedMessage();
  writeFileSync(MESSAGE_FILE, message);
  const headers = ['content-type: application/grpc', 'te: trailers', `heckler-execution: ${MARK}`];
  const args = [
    ...['--clients=4', '--max-concurrent-streams=8'],
    ...[`--duration=${SECONDS}`, `--data=${MESSAGE_FILE}`],
    ...headers.map((header) => `--header=${header}`),
    `http://127.0.0.1:${port}${METHOD}`,
  ];
  const { stdout } = await run('h2load', args);
  const requests = Number(/(\d+) succeeded, 0 failed/.exec(stdout)?.[1]);
  // A failed RPC is a 200 too, but it brings no message.
  const echoed = Number(/\((\d+)\) data/.exec(stdout)?.[1]) / message.length;
  if (!(requests > 0 && echoed >= requests)) throw new Error(`some RPCs failed:\n${stdout}`);
  return { requests, rate: requests / SECONDS };
}

async function measure(processes: Processes): Promise<Figure[]> {
  const node = (cores, script) =>
    processes.serve((port) => [...cores, process.execPath, '-e', script(port)]);
  const { port: upstream } = await node([], dependency);
  const relay = await node(ON_FIRST_CORE, (port) => grpcJsRelay(port, upstream));
  const sidecar = await loneSidecar(processes, upstream, ON_FIRST_CORE);
  const contenders = {
    'Heckler, recording': withCpu(sidecar, () => recording(sidecar, () => load(sidecar.port))),
    'grpc-js relay': withCpu(relay, () => load(relay.port)),
  };
  await interleave(contenders, 2);

  const results = await interleave(contenders);
  const [ours, theirs] = Object.values(results).map((rounds) => rounds.map(({ rate }) => rate));
  return [
    ...throughputs(results, 'RPC/s'),
    ratio('Heckler, recording, against a grpc-js relay', ours, theirs, 1),
  ];
}

export default () => offFirstCore(measure);
