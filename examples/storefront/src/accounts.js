import { createHash, randomBytes, randomUUID, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { Router } from 'express';
import { sessions, users } from './db.js';
import { HttpError } from './errors.js';

const hashPassword = (password, salt) => promisify(scrypt)(password, salt, 32);
const digest = (token) => createHash('sha256').update(token).digest('hex');

function credentials({ email, password } = {}) {
  if (
    typeof email !== 'string' ||
    !email.includes('@') ||
    typeof password !== 'string' ||
    !password
  ) {
    throw new HttpError(400, 'email and password are required');
  }
  return { email: email.toLowerCase(), password };
}

export async function requireLogin(req, res, next) {
  const token = req.get('Authorization')?.replace(/^Bearer /, '');
  const session = token && (await sessions.findOne({ _id: digest(token) }));
  if (!session) throw new HttpError(401, 'please log in');
  req.userId = session.userId;
  next();
}

export const accountRoutes = Router();

accountRoutes.post('/register', async (req, res) => {
  const { email, password } = credentials(req.body);
  const salt = randomBytes(16).toString('hex');
  const passwordHash = (await hashPassword(password, salt)).toString('hex');
  const user = { _id: randomUUID(), email, salt, passwordHash, points: 0 };
  try {
    await users.insertOne(user);
  } catch (error) {
    throw error.code === 11000 ? new HttpError(409, 'email is already registered') : error;
  }
  res.status(201).json({ id: user._id, email });
});

accountRoutes.post('/login', async (req, res) => {
  const { email, password } = credentials(req.body);
  const user = await users.findOne({ email });
  const hash = user && (await hashPassword(password, user.salt));
  if (!user || !timingSafeEqual(hash, Buffer.from(user.passwordHash, 'hex'))) {
    throw new HttpError(401, 'wrong email or password');
  }
  const token = randomBytes(32).toString('base64url');
  await sessions.insertOne({ _id: digest(token), userId: user._id, createdAt: new Date() });
  res.json({ token });
});

accountRoutes.get('/me', requireLogin, async (req, res) => {
  const { email, points } = await users.findOne({ _id: req.userId });
  res.json({ email, points });
});
