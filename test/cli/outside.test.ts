import { once } from 'node:events';
import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createPrivateFolder } from '../../host/private-folder';
import { heckler, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

const CALLS = {
  node: (url) => `await fetch('${url}', { method: 'POST' })`,
  curl: (url) => `require('child_process').execFileSync('curl', ['-sd', '', '${url}'])`,
};

describeWith(['curl'], 'a hard-coded address in local mode', () => {
  let charges;
  // Slow enough for a look at the sockets to find a program that is not Node.
  const provider = createServer((_, reply) => setTimeout(() => reply.end(`${++charges}`), 1000));
  beforeAll(() => once(provider.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => provider.close());

  test.each(['node', 'curl'])(
    'gets one call from %s, and then the search stops',
    async (client) => {
      charges = 0;
      const host = `127.0.0.1:${provider.address().port}`;
      const shop = `require('http').createServer(async (_, reply) => {
      ${CALLS[client](`http://${host}/charges`)};
      reply.end();
    }).listen(process.env.PORT)`;
      const root = scratch();
      const local = { shop: { command: ['node', '-e', shop], port: 80 } };
      const config = { mode: 'local', local, test: 'curl -f $HECKLER_URL_SHOP', idle: '0s' };
      writeFileSync(join(root, 'heckler.yaml'), JSON.stringify(config));
      const { code, json } = await heckler(root, ['run', '--json']);
      expect([code, json.error.code, charges]).toEqual([2, 'outside-host', 1]);
      expect(json.error.next).toContain(`--allow-outside ${host}`);
    },
  );
});

test("the machine's other users cannot enter .heckler, even one that an earlier release made", () => {
  const root = scratch();
  mkdirSync(join(root, '.heckler'));
  chmodSync(join(root, '.heckler'), 0o755);
  createPrivateFolder(root);
  expect(statSync(join(root, '.heckler')).mode & 0o777).toBe(0o700);
});
