import { randomUUID } from 'node:crypto';
import { expect, test } from '@playwright/test';

async function signUp(request, email = `shopper-${randomUUID().slice(0, 8)}@example.com`) {
  const data = { email, password: 's3cret-pass' };
  await expect(await request.post('/register', { data })).toBeOK();
  const login = await request.post('/login', { data });
  await expect(login).toBeOK();
  return { Authorization: `Bearer ${(await login.json()).token}` };
}

async function placeOrder(request, headers, items) {
  const data = { items, address: '1 Market Street, Springfield', card: 'tok_visa' };
  const response = await request.post('/orders', { headers, data });
  expect(response.status()).toBe(201);
  return response.json();
}

test('lists the products', async ({ request }) => {
  const response = await request.get('/products');

  await expect(response).toBeOK();
  expect(await response.json()).toContainEqual({ sku: 'mug', name: 'Enamel mug', price: 1200 });
});

test('registers a shopper', async ({ request }) => {
  const headers = await signUp(request, 'first.shopper@example.com');

  const response = await request.get('/me', { headers });

  expect(await response.json()).toEqual({ email: 'first.shopper@example.com', points: 0 });
});

test('places an order', async ({ request }) => {
  const headers = await signUp(request);

  const order = await placeOrder(request, headers, [
    { sku: 'mug', quantity: 2 },
    { sku: 'notebook', quantity: 1 },
  ]);

  expect(order).toMatchObject({ status: 'paid', total: 3200 });
});

test('shows the order history', async ({ request }) => {
  const headers = await signUp(request);
  const order = await placeOrder(request, headers, [{ sku: 'notebook', quantity: 3 }]);

  const response = await request.get('/orders', { headers });

  expect(await response.json()).toMatchObject([{ id: order.id, total: 2400 }]);
});

test('refunds a shipped order', async ({ request }) => {
  const headers = await signUp(request);
  const { id } = await placeOrder(request, headers, [{ sku: 'tote', quantity: 1 }]);
  await expect
    .poll(async () => (await request.get(`/orders/${id}`, { headers })).json(), { timeout: 15_000 })
    .toMatchObject({ status: 'shipped', trackingNumber: expect.stringMatching(/^TRK/) });

  const response = await request.post(`/orders/${id}/refund`, { headers });

  expect(response.status()).toBe(202);
  expect(await response.json()).toEqual({ id, amount: 1800 });
});
