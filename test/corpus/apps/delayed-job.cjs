// A job collects the fee ninety seconds after the booking. It is tried again, with no key.
const { Queue, Worker } = require('bullmq');

exports.redis = true;
exports.services = {
  bank: () => ({ 'POST /charges': () => ({ status: 'captured' }) }),
  shop({ call, addressOf }) {
    const [host, port] = addressOf('redis').split(':');
    const options = { connection: { host, port } };
    const fees = new Queue('fees', options).on('error', () => {});
    new Worker('fees', ({ data }) => call('bank', 'POST /charges', data), options).on(
      'error',
      () => {},
    );
    return {
      async 'POST /tables'() {
        await fees.add('collect', { amount: 500 }, { delay: 90_000, attempts: 2 });
        return { table: 4 };
      },
    };
  },
};
exports.tests = { 'books a table': ({ customer }) => customer('POST /tables') };
