// A generated app with as many tests as are asked for. Its shop charges at a bank, and its desk
// sends letters through a post office, so half of the tests know nothing of either pair.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { freePort, projectOf } from './compose';

const GOODS = ['tea', 'jam', 'oil', 'rye', 'fig', 'ham', 'egg', 'nut', 'pie', 'cod'];
const FRONTS = { shop: ['bank', '/charges'], desk: ['post', '/letters'] };
const SERVICES = ['shop', 'bank', 'desk', 'post'];

const KEEPER = `const { createServer } = require('node:http');
createServer((request, response) => {
  request.resume().on('end', () => response.writeHead(201).end('{"kept":true}'));
}).listen(process.env.PORT, process.env.HOST);
`;

/**
 * `hides` swallows a failed call. The goods in `insures` cost a second call, whose failure is
 * swallowed too, and tried again after `retryMs` if that is given.
 */
const front = (name, { hides = false, insures = [], retryMs = 0 } = {}) =>
  `const { createServer } = require('node:http');
async function send(path, body) {
  const options = { method: 'POST', body: JSON.stringify(body), signal: AbortSignal.timeout(2000) };
  const reply = await fetch(process.env.BEHIND + path, options);
  await reply.text();
  if (!reply.ok) throw new Error(path);
}
createServer(async (request, response) => {
  const good = request.url.slice(1);
  try {
    await send('${FRONTS[name][1]}', { good })${hides ? '.catch(() => {})' : ''};
    const insure = () => send('/policies', { good });
    const retry = () => ${retryMs} && setTimeout(() => insure().catch(() => {}), ${retryMs});
    if (${JSON.stringify(insures)}.includes(good)) await insure().catch(retry);
    response.writeHead(201).end('{"done":true}');
  } catch {
    response.writeHead(502).end('{"error":"try again"}');
  }
}).listen(process.env.PORT, process.env.HOST);
`;

const testFile = (tests) =>
  `const { ok } = require('node:assert');
const { test } = require('node:test');
async function order(address, good) {
  const headers = { 'heckler-execution': process.env.HECKLER_EXECUTION ?? '' };
  const reply = await fetch(address + '/' + good, { method: 'POST', headers });
  await reply.text();
  ok([201, 502].includes(reply.status));
}
${tests
  .map(
    ({ name, at, good }) =>
      `test('${name}', () => order(process.env.HECKLER_URL_${at.toUpperCase()}, '${good}'));\n`,
  )
  .join('')}`;

/** `routes` is how many the shop and the desk have together. */
export async function arcade({ tests, routes, inFile, config = {} }) {
  const all = Array.from({ length: tests }, (_, index) => {
    const [at, good] = [index % 2 ? 'desk' : 'shop', GOODS[index % routes]];
    return { name: `${at} ${good} ${index}`, at, good };
  });
  const files = Array.from({ length: Math.ceil(tests / inFile) }, (_, index) => [
    `test/part-${index}.test.js`,
    testFile(all.slice(index * inFile, (index + 1) * inFile)),
  ]);
  const ports = { shop: await freePort(), desk: await freePort() };
  const local = (name) => ({
    ...{ command: ['node', 'index.js'], cwd: name, port: 80 },
    env: FRONTS[name] && { BEHIND: `http://\${${FRONTS[name][0]}}` },
  });
  const container = (name) => ({
    build: name,
    environment: { PORT: '80', BEHIND: `http://${FRONTS[name]?.[0]}` },
    ports: ports[name] && [`127.0.0.1:${ports[name]}:80`],
  });
  const each = (define) => Object.fromEntries(SERVICES.map((name) => [name, define(name)]));
  const root = projectOf({
    ...Object.fromEntries(files),
    ...Object.fromEntries(
      SERVICES.flatMap((name) => [
        [`${name}/index.js`, FRONTS[name] ? front(name) : KEEPER],
        [`${name}/Dockerfile`, 'FROM node:24-slim\nCOPY index.js /\nCMD ["node", "/index.js"]\n'],
      ]),
    ),
    'compose.yaml': stringify({ services: each(container) }),
    'heckler.yaml': stringify({ test: 'node --test', local: each(local), ...config }),
  });
  return { ...arcadeAt(root), ports };
}

/** For a copy of it too. */
export const arcadeAt = (root) => ({
  root,
  rewrite: (name, options) => writeFileSync(join(root, name, 'index.js'), front(name, options)),
  addTest: (test) => writeFileSync(join(root, 'test/added.test.js'), testFile([test])),
});
