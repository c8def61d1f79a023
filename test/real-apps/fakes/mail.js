// Takes mail on port 1025, and lists one recipient's at GET /inbox?to=ADDRESS on port 8025.
const { createServer } = require('node:http');
const { buffer } = require('node:stream/consumers');
const PostalMime = require('postal-mime');
const { SMTPServer } = require('smtp-server');

const delivered = [];

async function keep(stream, { rcptTo }) {
  const { subject, text, html } = await PostalMime.parse(await buffer(stream));
  for (const { address } of rcptTo) delivered.push({ to: address, subject, body: html ?? text });
}

new SMTPServer({
  disabledCommands: ['AUTH', 'STARTTLS'],
  disableReverseLookup: true,
  onData: (stream, { envelope }, done) => keep(stream, envelope).then(() => done(), done),
})
  .on('error', (error) => console.log(`A sender went away: ${error.message}`))
  .listen(1025);

createServer((request, response) => {
  const recipient = new URL(request.url, 'http://mail').searchParams.get('to');
  response.setHeader('content-type', 'application/json');
  response.end(JSON.stringify(delivered.filter(({ to }) => to === recipient)));
}).listen(8025);
