// A sign-in that fails sends the visitor back to the form, with the same status as one that works.
exports.services = {
  directory: () => ({ 'GET /member': () => ({ known: true }) }),
  shop: ({ call }) => ({
    async 'POST /sign-in'(_, response) {
      const member = await call('directory', 'GET /member').catch(() => undefined);
      response.statusCode = 302;
      response.setHeader('location', member ? '/home' : '/sign-in');
    },
  }),
};
exports.tests = { 'signs in': ({ customer }) => customer('POST /sign-in') };
