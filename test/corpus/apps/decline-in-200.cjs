// Any trouble with the bank is reported as a decline, inside a 200.
const { randomUUID } = require('node:crypto');

exports.schema = 'create table payments (id serial primary key, state text, amount int)';
exports.services = {
  bank: () => ({ 'POST /charges': () => ({ id: randomUUID(), status: 'captured' }) }),
  shop: ({ sql, call }) => ({
    async 'POST /pay'() {
      const price = { amount: 2640, currency: 'USD' };
      const charge = await call('bank', 'POST /charges', price).catch(() => undefined);
      const state = charge ? 'Settled' : 'Declined';
      await sql('insert into payments (state, amount) values ($1, $2)', state, price.amount);
      return {
        result: charge
          ? { state }
          : { errorCode: 'CARD_DECLINED', message: 'The card was declined' },
      };
    },
  }),
};
exports.tests = { pays: ({ customer }) => customer('POST /pay') };
