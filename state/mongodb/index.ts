import { inUrls, inVariables } from '../credentials';
import type { StoreKind } from '../store';

const SCHEME = /^mongodb$/;

const OP_MSG = 2013;

/** An OP_MSG that holds `{ ping: 1, $db: 'admin' }`. */
const PING = Buffer.from(
  '330000000100000000000000dd070000' +
    '0000000000' +
    '1e0000001070696e67000100000002246462000600000061646d696e0000',
  'hex',
);

export const mongodb: StoreKind = {
  protocol: 'mongodb',
  port: 27017,
  scheme: SCHEME,
  program: /^mongod$/,
  probe: PING,
  recognises: (answer) => answer.length >= 16 && answer.readInt32LE(12) === OP_MSG,
  credentials: (sources) => {
    const { env } = sources;
    const root = {
      user: env.MONGO_INITDB_ROOT_USERNAME ?? env.MONGODB_ROOT_USER ?? 'root',
      password: env.MONGO_INITDB_ROOT_PASSWORD ?? env.MONGODB_ROOT_PASSWORD,
    };
    return [root, ...inUrls(sources, SCHEME), ...inVariables(sources, /MONGO|DB_/), {}];
  },
  open: async (address, credentials) =>
    (await import('./server')).MongodbServer.open(address, credentials),
};
