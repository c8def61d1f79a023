// The voucher is sent from a timer, long after the reply, and only once.
exports.flags = ['--hold-limit', '10s'];
exports.services = {
  stock: () => ({ 'GET /designs': () => ({ design: 'tulips' }) }),
  courier: () => ({ 'POST /messages': () => ({ accepted: true }) }),
  shop: ({ call }) => ({
    async 'POST /vouchers'() {
      const voucher = await call('stock', 'GET /designs');
      setTimeout(() => call('courier', 'POST /messages', voucher).catch(() => {}), 6500);
      return voucher;
    },
  }),
};
exports.tests = { 'sends a voucher': ({ customer }) => customer('POST /vouchers') };
