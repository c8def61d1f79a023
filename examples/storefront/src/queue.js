import { Queue } from 'bullmq';

export const queue = new Queue('orders', {
  // Fail fast, so that a request never hangs on Redis.
  connection: { url: process.env.REDIS_URL, maxRetriesPerRequest: 0, commandTimeout: 2000 },
  defaultJobOptions: {
    attempts: 12,
    backoff: { type: 'fixed', delay: 1000 },
    removeOnComplete: 1000,
  },
});
queue.on('error', (error) => console.warn(`queue: ${error.message}`));

/** Adds a job, unless the order already has one of that name. */
export function enqueue(name, orderId, options) {
  return queue.add(name, { orderId }, { jobId: `${name}-${orderId}`, ...options });
}
