// The shop debits a card over a protocol that Heckler cannot read, and may fail afterwards.
const { once } = require('node:events');
const net = require('node:net');

exports.services = {
  till() {
    const answer = (socket) => socket.on('error', () => {}).on('data', () => socket.end('\x06'));
    net.createServer(answer).listen(process.env.PORT, process.env.HOST);
  },
  lockers: () => ({ 'GET /free': () => ({ locker: 12 }) }),
  shop: ({ call, addressOf }) => ({
    async 'POST /rentals'() {
      const [host, port] = addressOf('till').split(':');
      const socket = net.connect(port, host);
      socket.write('\x02DEBIT|700\x03');
      await once(socket, 'data');
      return call('lockers', 'GET /free');
    },
  }),
};
exports.tests = { 'rents a locker': ({ customer }) => customer('POST /rentals') };
