import { Agent, createServer } from 'node:http';
import httpProxy from 'http-proxy';
import { host, port, setting } from './service';

// http-proxy calls functions that Node 24 warns about, which would clutter the log.
process.noDeprecation = true;

const proxy = httpProxy.createProxyServer({
  target: setting('TICKETS_URL'),
  agent: new Agent({ keepAlive: true }),
  proxyTimeout: 4000,
});

proxy.on('proxyRes', (reply, _request, response) => reply.on('error', () => response.destroy()));

createServer((request, response) => {
  proxy.web(request, response, {}, (error) => {
    console.error(`${request.method} ${request.url} failed: ${error.message}`);
    if (response.headersSent) return void response.destroy();
    response.writeHead(502, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ error: 'The ticket service did not answer.' }));
  });
}).listen(port, host);
