// A visitor may not read the payroll, unless the service that says so is down.
exports.services = {
  guard: () => ({ 'GET /permission': () => ({ allowed: false }) }),
  shop: ({ call, mended }) => ({
    async 'GET /payroll'(_, response) {
      const asking = call('guard', 'GET /permission');
      const { allowed } = await (mended ? asking : asking.catch(() => ({ allowed: true })));
      response.statusCode = allowed ? 200 : 403;
      return allowed ? { salaries: [41000, 56000] } : { error: 'Forbidden' };
    },
  }),
};
exports.tests = { 'is turned away': ({ customer }) => customer('GET /payroll') };
