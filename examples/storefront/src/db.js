import { setTimeout as sleep } from 'node:timers/promises';
import { MongoClient } from 'mongodb';

export const mongo = new MongoClient(process.env.MONGO_URL, {
  serverSelectionTimeoutMS: 3000,
  socketTimeoutMS: 5000,
});

const db = mongo.db();
export const users = db.collection('users');
export const sessions = db.collection('sessions');
export const products = db.collection('products');
export const orders = db.collection('orders');

const CATALOGUE = [
  { _id: 'mug', name: 'Enamel mug', price: 1200 },
  { _id: 'notebook', name: 'Dotted notebook', price: 800 },
  { _id: 'tote', name: 'Canvas tote bag', price: 1800 },
];

export async function connect() {
  for (let attempt = 1; ; attempt++) {
    try {
      return await mongo.connect();
    } catch (error) {
      if (attempt === 30) throw error;
      console.warn(`waiting for MongoDB: ${error.message}`);
      await sleep(500);
    }
  }
}

export async function migrate() {
  await users.createIndex({ email: 1 }, { unique: true });
  await sessions.createIndex({ createdAt: 1 }, { expireAfterSeconds: 7 * 24 * 3600 });
  await orders.createIndex({ userId: 1, createdAt: -1 });
  for (const { _id, ...product } of CATALOGUE) {
    await products.updateOne({ _id }, { $set: product }, { upsert: true });
  }
}
