// Accepts texts over HTTP, and delivers none.
import { inbox } from './inbox';
import { host, port } from './service';

interface Text {
  to: string;
  text: string;
}

const texts: Text[] = [];
const app = inbox(texts);

app.post<{ Body: Text }>('/messages', ({ body: { to, text } }, reply) => {
  if (!to || !text) return reply.code(400).send({ error: 'Give a number and a text.' });
  texts.push({ to, text });
  return reply.code(202).send({ status: 'accepted' });
});

void app.listen({ host, port });
