const assert = require('node:assert/strict');
const { after, beforeEach, test } = require('node:test');
const { list, post, reset } = require('./app');

beforeEach(reset);
after(reset);

test('seat A1 is on sale at $10', async () => {
  const [{ seat, price, state }] = await list('gateway', '/seats');
  assert.deepEqual({ seat, price, state }, { seat: 'A1', price: 10, state: 'free' });
});

test('a reserved seat cannot be reserved again', async () => {
  const first = await post('/reservations', { seat: 'A2', email: 'first@example.com' });
  const second = await post('/reservations', { seat: 'A2', email: 'second@example.com' });
  assert.deepEqual([first.status, second.status], [201, 409]);
});
