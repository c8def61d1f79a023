import { randomBytes } from 'node:crypto';
import express from 'express';

export const newId = (prefix) => `${prefix}_${randomBytes(8).toString('hex')}`;

/** Turns `body => [status, reply]` into a route that replays its reply to a known Idempotency-Key. */
export function idempotent(handler) {
  const replies = new Map();
  return (req, res) => {
    const key = req.get('Idempotency-Key');
    const [status, reply] = replies.get(key) ?? handler(req.body ?? {});
    if (key) replies.set(key, [status, reply]);
    res.status(status).json(reply);
  };
}

export function startService() {
  const app = express().use(express.json());
  const server = app.listen(4000);
  process.once('SIGTERM', () => server.close());
  return app;
}
