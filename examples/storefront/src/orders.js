import { randomUUID } from 'node:crypto';
import { Router } from 'express';
import { orders, products } from './db.js';
import { HttpError } from './errors.js';
import { chargeCard } from './providers.js';
import { enqueue } from './queue.js';

function present({ _id, status, items, total, trackingNumber }) {
  return { id: _id, status, items, total, trackingNumber };
}

async function priceItems(items) {
  const valid = (item) =>
    typeof item?.sku === 'string' && Number.isInteger(item.quantity) && item.quantity > 0;
  if (!Array.isArray(items) || items.length === 0 || !items.every(valid)) {
    throw new HttpError(400, 'items must list a sku and a quantity each');
  }
  const found = await products.find({ _id: { $in: items.map((item) => item.sku) } }).toArray();
  return items.map(({ sku, quantity }) => {
    const product = found.find(({ _id }) => _id === sku);
    if (!product) throw new HttpError(400, `unknown product ${sku}`);
    return { sku, quantity, price: product.price };
  });
}

async function ownOrder(req) {
  const order = await orders.findOne({ _id: req.params.id, userId: req.userId });
  if (!order) throw new HttpError(404, 'no such order');
  return order;
}

export const orderRoutes = Router();

orderRoutes.post('/', async (req, res) => {
  const { address, card } = req.body ?? {};
  if (typeof address !== 'string' || typeof card !== 'string' || !address || !card) {
    throw new HttpError(400, 'address and card are required');
  }
  const items = await priceItems(req.body.items);
  const order = {
    _id: randomUUID(),
    userId: req.userId,
    items,
    address,
    total: items.reduce((sum, item) => sum + item.price * item.quantity, 0),
    createdAt: new Date(),
  };

  const charge = await chargeCard(order, card);
  if (!charge) throw new HttpError(402, 'your card was declined');
  await orders.insertOne({ ...order, status: 'paid', chargeId: charge.id });
  await enqueue('fulfil', order._id).catch((error) => console.error(error));

  res.status(201).json(present({ ...order, status: 'paid' }));
});

orderRoutes.get('/', async (req, res) => {
  const found = await orders.find({ userId: req.userId }).sort({ createdAt: -1 }).toArray();
  res.json(found.map(present));
});

orderRoutes.get('/:id', async (req, res) => {
  res.json(present(await ownOrder(req)));
});

orderRoutes.post('/:id/refund', async (req, res) => {
  const order = await ownOrder(req);
  if (order.status !== 'shipped') throw new HttpError(409, 'only shipped orders can be refunded');
  await enqueue('refund', order._id);
  res.status(202).json({ id: order._id, amount: order.total });
});
