import Fastify, { type FastifyInstance } from 'fastify';

/** The API through which a receiver lists, and forgets, the messages that it accepted. */
export function inbox(messages: object[]): FastifyInstance {
  const app = Fastify();
  app.get('/messages', () => ({ data: messages }));
  app.post('/reset', (_request, reply) => {
    messages.length = 0;
    return reply.code(204).send();
  });
  return app;
}
