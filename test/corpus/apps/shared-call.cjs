// Two tests make the same call. Only for the student does its fallback change the fare.
exports.services = {
  registry: () => ({
    'GET /discount?rider=omar': () => ({ percentOff: 0 }),
    'GET /discount?rider=ines': () => ({ percentOff: 40 }),
  }),
  shop: ({ call }) => ({
    async 'POST /fares'({ rider }) {
      const found = await call('registry', `GET /discount?rider=${rider}`).catch(() => undefined);
      return { fare: 10 - (found?.percentOff ?? 0) / 10 };
    },
  }),
};
exports.tests = {
  'adults pay in full': ({ customer }) => customer('POST /fares', { rider: 'omar' }),
  'students pay less': ({ customer }) => customer('POST /fares', { rider: 'ines' }),
};
