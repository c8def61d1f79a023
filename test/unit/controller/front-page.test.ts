import { once } from 'node:events';
import { createServer } from 'node:http';
import { visitFrontPage } from '../../../controller/runtime/state/front-page';

async function listening() {
  const hosts = [];
  const server = createServer((request, response) =>
    response.end(`${hosts.push(request.headers.host)}`),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, hosts, host: `127.0.0.1:${server.address().port}` };
}

test('the first visit goes to its own stack, under the address that the stacks share', async () => {
  const [shared, own] = [await listening(), await listening()];
  const stack = {
    env: { HECKLER_URL_SHOP: `http://${shared.host}` },
    directUrls: { HECKLER_URL_SHOP: `http://${own.host}` },
  };
  const hasReplied = await visitFrontPage(stack, 'shop', new AbortController().signal);
  for (const { server } of [shared, own]) server.close().closeAllConnections();
  expect([hasReplied, own.hosts, shared.hosts]).toEqual([true, [shared.host], []]);
});
