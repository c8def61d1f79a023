// TartanPay: a payment provider in miniature.
import Fastify from 'fastify';
import { newId } from './id';
import { host, port } from './service';

interface Money {
  amount: number;
  currency: string;
}

interface Intent extends Money {
  id: string;
  status: 'unpaid' | 'paid';
  charge: string | null;
}

const intents = new Map<string, Intent>();
const byIdempotencyKey = new Map<string, Intent>();
const charges: (Money & { id: string })[] = [];
const unknownIntent = { error: 'No such payment intent.' };

const app = Fastify();

app.post<{ Body: Money & { idempotency_key?: string } }>('/payment_intents', (request, reply) => {
  const { amount, currency, idempotency_key: key } = request.body;
  if (!(amount > 0) || !currency) {
    return reply.code(400).send({ error: 'Give an amount and a currency.' });
  }
  const earlier = key && byIdempotencyKey.get(key);
  if (earlier) return earlier;

  const intent: Intent = { id: newId('pi'), amount, currency, status: 'unpaid', charge: null };
  intents.set(intent.id, intent);
  if (key) byIdempotencyKey.set(key, intent);
  return reply.code(201).send(intent);
});

app.post<{ Params: { id: string } }>('/payment_intents/:id/confirm', (request, reply) => {
  const intent = intents.get(request.params.id);
  if (!intent) return reply.code(404).send(unknownIntent);
  if (intent.status === 'unpaid') {
    intent.status = 'paid';
    intent.charge = newId('ch');
    charges.push({ id: intent.charge, amount: intent.amount, currency: intent.currency });
  }
  return intent;
});

app.get<{ Params: { id: string } }>('/payment_intents/:id', (request, reply) => {
  return intents.get(request.params.id) ?? reply.code(404).send(unknownIntent);
});

app.get<{ Querystring: { status?: string } }>('/payment_intents', ({ query }) => ({
  data: [...intents.values()].filter(({ status }) => !query.status || status === query.status),
}));

app.get('/charges', () => ({ data: charges }));

app.post('/reset', (_request, reply) => {
  intents.clear();
  byIdempotencyKey.clear();
  charges.length = 0;
  return reply.code(204).send();
});

void app.listen({ host, port });
