import { setTimeout as sleep } from 'node:timers/promises';

const { PAYMENTS_URL, SHIPPING_URL } = process.env;
const TIMEOUT_MS = 2000;

function post(url, body, headers) {
  return fetch(url, {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
}

function json(response) {
  if (!response.ok) throw new Error(`${response.url} answered ${response.status}`);
  return response.json();
}

/** Resolves to the charge, or to null if the card is declined. */
export async function chargeCard(order, card) {
  for (let attempt = 1; ; attempt++) {
    try {
      const response = await post(
        `${PAYMENTS_URL}/charges`,
        { amount: order.total, card, reference: order._id },
        { 'Idempotency-Key': `charge-${order._id}` },
      );
      return response.status === 402 ? null : await json(response);
    } catch (error) {
      if (attempt === 3) throw error;
      await sleep(200 * attempt);
    }
  }
}

export async function refundCharge(order) {
  await post(
    `${PAYMENTS_URL}/refunds`,
    { charge: order.chargeId },
    { 'Idempotency-Key': `refund-${order._id}` },
  );
}

export async function bookShipment(order) {
  const parcel = { reference: order._id, address: order.address, items: order.items };
  return json(await post(`${SHIPPING_URL}/shipments`, parcel));
}
