// A payment provider that accepts every charge and every refund.
const { randomBytes } = require('node:crypto');
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');

const ID_PREFIXES = { '/charges': 'ch', '/refunds': 're' };

createServer(async (request, response) => {
  const prefix = ID_PREFIXES[request.url];
  const fields = await json(request).catch(() => undefined);
  if (!prefix || !fields) return response.writeHead(400).end();
  response.writeHead(201, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ id: `${prefix}_${randomBytes(12).toString('hex')}`, ...fields }));
}).listen(8080);
