// Vendure leaves the call to a payment provider to the shop. A call that fails is reported as a
// decline, or as a failed refund, with the reason.
const { LanguageCode, PaymentMethodHandler } = require('@vendure/core');

async function askProvider(path, fields, stateOnFailure) {
  try {
    const response = await fetch(`http://payments:8080${path}`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(fields),
      signal: AbortSignal.timeout(5000),
    });
    if (!response.ok) throw new Error(`The provider answered ${response.status}`);
    return { state: 'Settled', transactionId: (await response.json()).id };
  } catch (error) {
    return { state: stateOnFailure, metadata: { errorMessage: error.message } };
  }
}

module.exports = new PaymentMethodHandler({
  code: 'card',
  description: [{ languageCode: LanguageCode.en, value: 'Pay by card' }],
  args: {},
  async createPayment(_context, order, amount, _args, { card }) {
    const charge = { amount, currency: order.currencyCode, reference: order.code, card };
    return { amount, ...(await askProvider('/charges', charge, 'Declined')) };
  },
  settlePayment: () => ({ success: true }),
  createRefund: (_context, _input, amount, _order, payment) =>
    askProvider('/refunds', { charge: payment.transactionId, amount }, 'Failed'),
});
