// A webhook announces a listing before it is committed.
exports.schema = 'create table listings (id serial primary key, title text)';
exports.services = {
  partner: () => ({ 'POST /webhooks': () => ({ received: true }) }),
  shop: ({ transaction, call }) => ({
    async 'POST /listings'({ title }) {
      const announce = () => call('partner', 'POST /webhooks', { event: 'listing.created', title });
      await transaction(async (sql) => {
        await sql('insert into listings (title) values ($1)', title);
        await announce();
      });
      return { title };
    },
  }),
};
exports.tests = {
  'lists a flat': ({ customer }) => customer('POST /listings', { title: 'Attic flat' }),
};
