const assert = require('node:assert/strict');
const { test } = require('node:test');
const heckler = require('heckler');
const { firedFaults, verify } = require('heckler/client');
const { list, post } = require('./app');

const seat = 'A1';
const email = 'customer@example.com';
const phone = '+15550100';
const price = { amount: 10, currency: 'USD' };

const confirmation = { to: email, subject: 'Booking confirmed', text: 'Seat A1 is yours.' };
const receipt = { to: email, subject: 'Receipt', text: 'You paid $10.' };
const text = { to: phone, text: 'Seat A1 is yours.' };

test('a customer buys seat A1 for $10', async () => {
  assert.equal((await post('/reservations', { seat, email })).status, 201);

  // Only this request is marked, so only the calls that it causes are faulted.
  const reply = await post('/checkout', { seat, email, phone }, heckler.fetch);

  const observations = await readEffects();
  await verify({ reply, observations }, checks(await firedFaults()));
});

/** What each service says that it holds, whatever the customer was told. */
async function readEffects() {
  const [Charge, Order, seats, Mail, Text] = await Promise.all([
    list('pay', '/charges'),
    list('gateway', '/orders'),
    list('gateway', '/seats'),
    list('mail', '/messages'),
    list('sms', '/messages'),
  ]);
  const seatsIn = (wanted) => seats.filter(({ state }) => state === wanted);
  const Booking = seatsIn('booked').map(({ seat, order }) => ({ seat, order }));
  const Reservation = seatsIn('reserved').map(({ seat, holder }) => ({ seat, holder }));
  return { Charge, Order, Booking, Reservation, Mail, Text };
}

/** A success must leave the whole purchase. An error must leave nothing but the reservation. */
function checks(faults) {
  const bought = ({ reply }) => reply?.status === 201;
  const ifBought = (seen, records) => (bought(seen) ? records : []);

  return {
    reply({ reply, observations: { Order } }) {
      if (reply?.status >= 500) assert.ok(faults.length > 0, 'an error with no fault');
      else assert.deepEqual(reply, { status: 201, body: { order: Order[0]?.id, seat, ...price } });
    },
    charge(seen) {
      const { Charge, Order } = seen.observations;
      assert.deepEqual(Charge, ifBought(seen, [{ id: Order[0]?.charge, ...price }]));
    },
    order(seen) {
      const { Order } = seen.observations;
      assert.deepEqual(Order, ifBought(seen, [{ ...Order[0], seat, email, ...price }]));
    },
    seat(seen) {
      const { Booking, Reservation, Order } = seen.observations;
      assert.deepEqual(Booking, ifBought(seen, [{ seat, order: Order[0]?.id }]));
      assert.deepEqual(Reservation, bought(seen) ? [] : [{ seat, holder: email }]);
    },
    mails(seen) {
      assert.deepEqual(seen.observations.Mail, ifBought(seen, [confirmation, receipt]));
    },
    text(seen) {
      assert.deepEqual(seen.observations.Text, ifBought(seen, [text]));
    },
  };
}
