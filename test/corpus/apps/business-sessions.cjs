// A studio's bookings are in a table that is named like a web framework's logins.
exports.schema = 'create table sessions (id serial primary key, band text, room text)';
exports.services = {
  doors: () => ({ 'GET /code': () => ({ digits: 'four' }) }),
  shop: ({ sql, call }) => ({
    async 'POST /sessions'({ band }) {
      await sql('insert into sessions (band, room) values ($1, $2)', band, 'Live room');
      return call('doors', 'GET /code');
    },
    'GET /sessions': () => sql('select band, room from sessions'),
  }),
};
exports.tests = {
  async 'books the studio'({ customer, staff }) {
    await customer('POST /sessions', { band: 'The Kettles' });
    await staff('GET /sessions');
  },
};
