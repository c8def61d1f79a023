import Fastify from 'fastify';
import { host, port } from '../service';
import { checkout, type Basket } from './checkout';
import { createTables, listOrders, listSeats, reserveSeat, resetStore } from './store';

const app = Fastify();

app.get('/seats', async () => ({ data: await listSeats() }));

app.get('/orders', async () => ({ data: await listOrders() }));

app.post<{ Body: Omit<Basket, 'phone'> }>('/reservations', async ({ body }, reply) => {
  const seat = await reserveSeat(body.seat, body.email);
  if (!seat) return reply.code(409).send({ error: 'That seat is not free.' });
  return reply.code(201).send(seat);
});

app.post<{ Body: Basket }>('/checkout', async (request, reply) => {
  const { status, body } = await checkout(request.body);
  return reply.code(status).send(body);
});

app.post('/reset', async (_request, reply) => {
  await resetStore();
  return reply.code(204).send();
});

void createTables().then(() => app.listen({ host, port }));
