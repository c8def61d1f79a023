import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { ConnectionLog } from '../../host/connection-log';
import { scratch } from '../support/heckler';

test("a program's connection is noted whatever its name, and npm makes none of its own", async () => {
  const listen = async () => {
    const server = createServer((_, reply) => reply.end('{}')).listen(0, '127.0.0.1');
    await once(server, 'listening');
    return server;
  };
  const [provider, registry] = [await listen(), await listen()];
  const urlOf = (server) => `http://127.0.0.1:${server.address().port}`;
  const cwd = scratch();
  writeFileSync(join(cwd, 'yarn-order.js'), `fetch('${urlOf(provider)}')`);
  const scripts = { test: 'node yarn-order.js' };
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ scripts }));

  const log = new ConnectionLog();
  try {
    // With a new cache and outside CI, npm's check for updates is due.
    const own = { HOME: cwd, PATH: process.env.PATH, npm_config_registry: urlOf(registry) };
    await promisify(execFile)('npm', ['test'], { cwd, env: { ...own, ...log.forNode(own) } });
    expect(log.read().map(({ port }) => port)).toEqual([provider.address().port]);
  } finally {
    log.close();
    for (const server of [provider, registry]) server.close();
  }
});
