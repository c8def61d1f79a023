// A card payment provider, kept in memory.
import { idempotent, newId, startService } from './service.js';

const charges = new Map();

function createCharge({ amount, card, reference }) {
  if (!Number.isInteger(amount) || !card) return [400, { error: 'amount and card are required' }];
  if (card === 'tok_declined') return [402, { error: 'card declined' }];
  const charge = { id: newId('ch'), amount, reference, refunded: false };
  charges.set(charge.id, charge);
  console.log(`charged ${amount} for ${reference}`);
  return [201, charge];
}

function createRefund(body) {
  const charge = charges.get(body.charge);
  if (!charge) return [404, { error: 'no such charge' }];
  if (charge.refunded) return [409, { error: 'already refunded' }];
  charge.refunded = true;
  console.log(`refunded ${charge.amount} for ${charge.reference}`);
  return [201, { id: newId('re'), charge: charge.id, amount: charge.amount }];
}

const app = startService();
app.post('/charges', idempotent(createCharge));
app.post('/refunds', idempotent(createRefund));
app.get('/charges', (req, res) => {
  res.json([...charges.values()].filter((charge) => charge.reference === req.query.reference));
});
