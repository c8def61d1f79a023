// A PUT that adds, and so is not safe to send again.
exports.services = {
  meter() {
    let minutes = 0;
    return { 'PUT /parking/extend': (more) => ({ minutes: (minutes += more.minutes) }) };
  },
  shop: ({ call }) => ({
    async 'POST /extend'() {
      const extend = () => call('meter', 'PUT /parking/extend', { minutes: 30 });
      await extend().catch(extend);
      return { extended: true };
    },
  }),
};
exports.tests = { 'parks for longer': ({ customer }) => customer('POST /extend') };
