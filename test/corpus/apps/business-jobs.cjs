// A plumber's jobs are in a table that is named, and polled, like a queue's.
exports.schema = 'create table jobs (id serial primary key, name text, van text, due timestamptz)';
exports.services = {
  depot: () => ({ 'GET /free-van': () => ({ van: 'blue' }) }),
  shop({ sql, call }) {
    setInterval(() => sql('select id from jobs where due < now()').catch(() => {}), 600);
    const assign = async (id) =>
      sql('update jobs set van = $1 where id = $2', (await call('depot', 'GET /free-van')).van, id);
    return {
      async 'POST /jobs'({ name }) {
        const [{ id }] = await sql('insert into jobs (name) values ($1) returning id', name);
        await assign(id).catch(() => {});
        return { booked: true };
      },
      'GET /jobs': () => sql('select name, van from jobs'),
    };
  },
};
exports.tests = {
  async 'books a repair'({ customer, staff }) {
    await customer('POST /jobs', { name: 'Leaking tap' });
    await staff('GET /jobs');
  },
};
