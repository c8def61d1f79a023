// A correct app, whose replies and rows vary by chance.
const { randomInt, randomUUID } = require('node:crypto');

exports.schema =
  'create table rides (id uuid primary key, driver text, booked_at timestamptz default now())';
exports.services = {
  fleet: () => ({ 'GET /nearest': () => ({ driver: ['Bo', 'Cyd', 'Dee Dee'][randomInt(3)] }) }),
  shop: ({ sql, call }) => ({
    async 'POST /rides'(_, response) {
      const [id, start] = [randomUUID(), performance.now()];
      const find = () => call('fleet', 'GET /nearest');
      const { driver } = await find().catch(find);
      const save = () =>
        sql('insert into rides values ($1, $2) on conflict do nothing', id, driver);
      await save().catch(save);
      const elapsed = Math.round(performance.now() - start);
      response.setHeader('server-timing', `app;dur=${elapsed}`);
      return { id, driver, elapsed, askForRating: randomInt(4) === 0 };
    },
  }),
};
exports.tests = { 'books a ride': ({ customer }) => customer('POST /rides') };
