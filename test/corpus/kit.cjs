// What the small apps in apps/ share. `node kit.cjs APP SERVICE` runs one of an app's services.
//
// An app exports `services`: for each name, a function that gives its routes. The customer talks to
// `shop`. It may export a `schema` for PostgreSQL or `redis: true`, and it exports its `tests`.
const { createServer } = require('node:http');
const { text } = require('node:stream/consumers');
const { setTimeout: sleep } = require('node:timers/promises');

const PATIENCE_MS = 2000;
const ignore = () => {};
const addressOf = (service) => process.env[`${service.toUpperCase()}_ADDRESS`];

/** `route` is as in `POST /charges`. */
function send(origin, route, body, options) {
  const [method, path] = route.split(' ');
  const headers = { 'content-type': 'application/json', ...options.headers };
  const sent = { ...options, method, headers, body: JSON.stringify(body), redirect: 'manual' };
  return fetch(origin + path, sent);
}

async function call(service, route, body, headers) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const reply = await send(`http://${addressOf(service)}`, route, body, { headers, signal });
  if (!reply.ok) throw new Error(`${service} answered ${reply.status}`);
  return reply.json();
}

async function openDatabase(schema) {
  const connectionString = `postgres://postgres@${addressOf('db')}/postgres`;
  const pool = new (require('pg').Pool)({ connectionString, query_timeout: PATIENCE_MS });
  pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  for (let tries = 0; tries < 300; tries++) {
    if (await pool.query({ text: schema, query_timeout: 60_000 }).catch(ignore)) break;
    await sleep(200);
  }
  const on =
    (client) =>
    async (statement, ...values) =>
      (await client.query(statement, values)).rows;
  async function transaction(work) {
    const client = await pool.connect();
    try {
      await client.query('begin');
      const result = await work(on(client));
      await client.query('commit');
      client.release();
      return result;
    } catch (error) {
      client.release(error);
      throw error;
    }
  }
  return { sql: on(pool), transaction };
}

function openRedis() {
  const options = { commandTimeout: PATIENCE_MS, autoResendUnfulfilledCommands: false };
  return new (require('ioredis'))(`redis://${addressOf('redis')}`, options).on('error', ignore);
}

/** A route gets the request's JSON, the response and the request. What it returns is sent as JSON. */
async function serve(app, name) {
  const stores = {
    ...(name === 'shop' && app.schema && (await openDatabase(app.schema))),
    redis: app.redis && openRedis(),
  };
  const routes = app.services[name]({ ...stores, call, addressOf, mended: !!process.env.MENDED });
  if (!routes) return;
  createServer(async (request, response) => {
    response.setHeader('content-type', 'application/json');
    try {
      const route = routes[`${request.method} ${request.url}`];
      const body = await route(JSON.parse((await text(request)) || '{}'), response, request);
      response.end(JSON.stringify(body ?? {}));
    } catch (error) {
      console.error(error.message);
      response.writeHead(503).end('{"error":"Something went wrong"}');
    }
  }).listen(process.env.PORT, process.env.HOST);
}

/** A test gets `customer`, whose requests are marked, and `staff`, whose requests are not. */
function declareTests(app) {
  const sender = (headers) => async (route, body) => {
    const reply = await send(process.env.HECKLER_URL_SHOP, route, body, { headers });
    await reply.arrayBuffer();
    if (reply.status >= 500) throw new Error(`${route} answered ${reply.status}`);
  };
  const customer = sender({ 'heckler-execution': process.env.HECKLER_EXECUTION });
  for (const [name, steps] of Object.entries(app.tests))
    require('node:test').test(name, () => steps({ customer, staff: sender({}) }));
}

module.exports = { declareTests };

if (require.main === module) serve(require(process.argv[2]), process.argv[3]);
