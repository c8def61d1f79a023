import express from 'express';
import { accountRoutes, requireLogin } from './accounts.js';
import { connect, migrate, mongo, products } from './db.js';
import { orderRoutes } from './orders.js';
import { queue } from './queue.js';

const app = express();
app.use(express.json());

app.get('/health', (req, res) => res.json({ status: 'ok' }));
app.get('/products', async (req, res) => {
  const found = await products.find().sort({ _id: 1 }).toArray();
  res.json(found.map(({ _id, name, price }) => ({ sku: _id, name, price })));
});
app.use(accountRoutes);
app.use('/orders', requireLogin, orderRoutes);

app.use((error, req, res, next) => {
  if (res.headersSent) return next(error);
  if (error.expose) return res.status(error.status).json({ error: error.message });
  console.error(`${req.method} ${req.path} failed`, error);
  res.status(503).json({ error: 'temporarily unavailable' });
});

await connect();
await migrate();
await queue.waitUntilReady();
const server = app.listen(3000, () => console.log('listening on port 3000'));

process.once('SIGTERM', () => server.close(() => Promise.all([queue.close(), mongo.close()])));
