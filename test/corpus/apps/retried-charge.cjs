// The shop tries a failed charge again. The bank also caches the card, which says nothing of the
// charges that it keeps in its memory. Mended, both tries carry one key, which the bank honours.
const { randomUUID } = require('node:crypto');

exports.redis = true;
exports.services = {
  bank({ redis }) {
    const charges = new Map();
    return {
      async 'POST /charges'(_, __, { headers }) {
        await redis.set('card:4242', 'valid', 'EX', 600).catch(() => {});
        const key = headers['idempotency-key'];
        if (!charges.has(key)) charges.set(key, { id: randomUUID(), status: 'captured' });
        return charges.get(key);
      },
    };
  },
  shop: ({ call, mended }) => ({
    async 'POST /tickets'() {
      const key = randomUUID();
      const charge = () =>
        call(
          'bank',
          'POST /charges',
          { amount: 1850, currency: 'EUR' },
          { 'idempotency-key': mended ? key : randomUUID() },
        );
      await charge().catch(charge);
      return { seat: '14C' };
    },
  }),
};
exports.tests = { 'buys a ticket': ({ customer }) => customer('POST /tickets') };
