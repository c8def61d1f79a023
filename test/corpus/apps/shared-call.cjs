// Two tests make the same call. Only for the student does its fallback change the fare.
exports.services = {
  registry: () => ({ 'POST /lookups': ({ rider }) => ({ percentOff: rider === 'ines' ? 40 : 0 }) }),
  shop: ({ call }) => ({
    async 'POST /fares'({ rider }) {
      const found = await call('registry', 'POST /lookups', { rider }).catch(() => undefined);
      return { fare: 10 - (found?.percentOff ?? 0) / 10 };
    },
  }),
};
exports.tests = {
  'an adult pays in full': ({ customer }) => customer('POST /fares', { rider: 'omar' }),
  'a student pays less': ({ customer }) => customer('POST /fares', { rider: 'ines' }),
};
