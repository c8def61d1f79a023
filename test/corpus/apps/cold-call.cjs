// Only the first request after a start asks for the deposit. If that fails, none is ever asked for.
exports.services = {
  settings: () => ({ 'GET /deposit': () => ({ deposit: 50 }) }),
  garage: () => ({ 'GET /bikes': () => ({ bike: 'tandem' }) }),
  shop({ call }) {
    let terms;
    return {
      async 'POST /hires'() {
        terms ??= await call('settings', 'GET /deposit').catch(() => ({ deposit: 0 }));
        return { ...terms, ...(await call('garage', 'GET /bikes')) };
      },
    };
  },
};
exports.tests = { 'hires a bike': ({ customer }) => customer('POST /hires') };
