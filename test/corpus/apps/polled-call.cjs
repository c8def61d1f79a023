// A timer makes the very call that a quote depends on. Without its answer, postage is free.
exports.services = {
  carrier: () => ({ 'GET /tariff': () => ({ postage: 6 }) }),
  shop({ call }) {
    const tariff = () => call('carrier', 'GET /tariff').catch(() => ({ postage: 0 }));
    setInterval(tariff, 900);
    return { 'POST /quotes': async () => ({ total: 30 + (await tariff()).postage }) };
  },
};
exports.tests = { 'gets a quote': ({ customer }) => customer('POST /quotes') };
