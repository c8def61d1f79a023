// A correct app with a cache, a rate limiter and an audit log, none of which may fail a request.
const ignore = () => {};

exports.redis = true;
exports.schema =
  'create table trail (id serial primary key, action text, at timestamptz default now())';
exports.services = {
  weather: () => ({ 'GET /forecast': () => ({ sky: 'overcast' }) }),
  shop: ({ sql, redis, call }) => ({
    async 'GET /forecast'() {
      await redis.incr('hits:visitor').catch(ignore);
      const cached = await redis.get('forecast:today').catch(ignore);
      const forecast = cached ? JSON.parse(cached) : await call('weather', 'GET /forecast');
      await redis.set('forecast:today', JSON.stringify(forecast), 'EX', 600).catch(ignore);
      await sql('insert into trail (action) values ($1)', 'viewed').catch(ignore);
      return forecast;
    },
  }),
};
exports.tests = { 'reads the forecast': ({ customer }) => customer('GET /forecast') };
