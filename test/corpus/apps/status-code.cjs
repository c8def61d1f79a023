// A parcel's status is a number: 1 is labelled, and 2 is held back. Nothing is done twice.
exports.schema = `create table parcels (id serial primary key, name text, status int);
  insert into parcels (name, status) values ('Teapot', 0)`;
exports.services = {
  customs: () => ({ 'GET /clearance': () => ({ cleared: true }) }),
  shop: ({ sql, call }) => ({
    async 'POST /dispatch'() {
      const cleared = await call('customs', 'GET /clearance').catch(() => false);
      await sql('update parcels set status = $1', cleared ? 1 : 2);
      return { dispatched: true };
    },
    'GET /parcels': () => sql('select name, status from parcels'),
  }),
};
exports.tests = {
  async 'dispatches a parcel'({ customer, staff }) {
    await customer('POST /dispatch');
    await staff('GET /parcels');
  },
};
