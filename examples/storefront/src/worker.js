import { Worker } from 'bullmq';
import { connect, mongo } from './db.js';
import { processJob } from './jobs.js';
import { queue } from './queue.js';

await connect();

const worker = new Worker(queue.name, processJob, {
  connection: { url: process.env.REDIS_URL },
  concurrency: 4,
  lockDuration: 4000,
  stalledInterval: 2000,
  maxStalledCount: 3,
  runRetryDelay: 1000,
});
worker.on('completed', (job) => console.log(`${job.id} done`));
worker.on('failed', (job, error) => console.error(`${job?.id} failed: ${error.message}`));
worker.on('error', (error) => console.warn(`worker: ${error.message}`));

process.once('SIGTERM', async () => {
  await worker.close();
  await Promise.all([queue.close(), mongo.close()]);
});
