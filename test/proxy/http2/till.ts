// A real @grpc/grpc-js server and client for the gRPC suites.
import { join } from 'node:path';
import { promisify } from 'node:util';
import * as grpc from '@grpc/grpc-js';
import { loadSync } from '@grpc/proto-loader';
import protobuf from 'protobufjs';
import { repository } from '../../support/heckler';

export const peers = join(repository, 'test/fixtures/grpc-peers');
const file = join(peers, 'till.proto');
export const protos = protobuf.loadSync(file).toJSON();
const { Till } = grpc.loadPackageDefinition(loadSync(file)).shop;
const OPTIONS = { 'grpc.max_receive_message_length': -1, 'grpc.enable_http_proxy': 0 };

const closers = [];
afterEach(() => closers.splice(0).forEach((close) => close()));

/** `received` has each request as it is carried out; `waiting` the calls for the item `hang`. */
export async function startTill() {
  const till = { received: [], waiting: [], server: new grpc.Server(OPTIONS) };
  const unary = (call, reply) => {
    const { sku } = call.request;
    till.received.push(call.request);
    if (sku === 'hang') return till.waiting.push({ call, reply });
    if (sku === 'missing')
      return reply({ code: grpc.status.NOT_FOUND, details: 'no such item: 100% göne' });
    const tags = new grpc.Metadata();
    for (const key of ['x-tag', 'x-tag-bin'])
      call.metadata.get(key).forEach((it) => tags.add(key, it));
    reply(null, sku === 'numbered' ? { sku, count: till.received.length } : call.request, tags);
  };
  till.server.addService(Till.service, {
    Charge: unary,
    GetItem: unary,
    ListItems(call) {
      till.received.push(call.request);
      for (let count = 1; count <= call.request.count; count++)
        call.write({ ...call.request, count });
      if (call.request.sku === 'hang') till.waiting.push({ call });
      else call.end();
    },
    Collect(call, reply) {
      const skus = [];
      call.on('data', ({ sku }) => skus.push(sku));
      call.on('end', () => (till.received.push({ skus }), reply(null, { sku: skus.join() })));
    },
    Haggle(call) {
      call.on('data', (item) => (till.received.push(item), call.write(item)));
      call.on('end', () => call.end());
    },
  });
  const bind = promisify(till.server.bindAsync.bind(till.server));
  till.port = await bind('127.0.0.1:0', grpc.ServerCredentials.createInsecure());
  closers.push(() => till.server.forceShutdown());
  return till;
}

export function clientOf(port) {
  const options = { ...OPTIONS, 'grpc.use_local_subchannel_pool': 1 };
  const client = new Till(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), options);
  closers.push(() => client.close());
  return client;
}

/** Starts an RPC of any kind. `outcome` resolves with its status and all that was received. */
export function start(client, method, request, { metadata = [], ...options } = {}) {
  const { requestStream, responseStream } = Till.service[method];
  const sent = new grpc.Metadata();
  for (const [key, value] of metadata) sent.add(key, value);
  const replies = [];
  const call = client[method](
    ...(requestStream ? [] : [request]),
    sent,
    options,
    ...(responseStream ? [] : [(_, reply) => reply && replies.push(reply)]),
  );
  const read =
    responseStream &&
    new Promise((resolve) => {
      call
        .on('data', (reply) => replies.push(reply))
        .on('end', resolve)
        .on('error', resolve);
    });
  const outcome = new Promise((resolve) =>
    call.on('status', async ({ code, details, metadata: trailers }) => {
      await read;
      const tags = [...trailers.get('x-tag'), ...trailers.get('x-tag-bin')];
      resolve({ status: grpc.status[code], details, replies, tags });
    }),
  );
  if (requestStream && request) {
    request.forEach((item) => call.write(item));
    call.end();
  }
  return { call, replies, outcome };
}

export const rpc = (...args) => start(...args).outcome;
