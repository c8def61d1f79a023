import { orders, users } from './db.js';
import { bookShipment, refundCharge } from './providers.js';
import { enqueue } from './queue.js';

async function fulfil(order) {
  if (order.status === 'paid') {
    const { trackingNumber } = await bookShipment(order);
    await orders.updateOne(
      { _id: order._id, status: 'paid' },
      { $set: { status: 'shipped', trackingNumber } },
    );
  }
  await enqueue('reward', order._id);
}

/** One loyalty point for each whole dollar, once per order. */
async function reward(order) {
  const points = Math.floor(order.total / 100);
  const { modifiedCount } = await orders.updateOne(
    { _id: order._id, rewarded: { $ne: true } },
    { $set: { rewarded: true } },
  );
  if (modifiedCount) await users.updateOne({ _id: order.userId }, { $inc: { points } });
}

async function refund(order) {
  if (order.status !== 'shipped') return;
  await refundCharge(order);
  await orders.updateOne({ _id: order._id }, { $set: { status: 'refunded' } });
}

const handlers = { fulfil, reward, refund };

export async function processJob(job) {
  const order = await orders.findOne({ _id: job.data.orderId });
  if (!order) throw new Error(`no order ${job.data.orderId}`);
  await handlers[job.name](order, job);
}
