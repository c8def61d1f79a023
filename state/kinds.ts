import { mongodb } from './mongodb';
import { mysql } from './mysql';
import { postgres } from './postgres';
import { redis } from './redis';
import type { StoreKind } from './store';

/** Each loads its driver only when it is opened. */
export const STORE_KINDS: StoreKind[] = [postgres, mysql, mongodb, redis];
