// An app may open its port first, and create and fill its tables afterwards.
import { setTimeout as sleep } from 'node:timers/promises';
import type { FollowedStore } from '../../../state';

const POLL_MS = 100;
/** Rows that never stop changing are background work, and not worth more of a wait than this. */
const CHURN_LIMIT_MS = 4000;

export interface StartUpPatience {
  /** How many tables to wait for, and for how long. */
  tables: number;
  tablesLimitMs: number;
  /** How long the stores must then stay as they are. */
  quietMs: number;
  leastMs: number;
  limitMs: number;
}

interface Outline {
  tableCount: number;
  layout: string;
  content: string;
}

/** Resolves to the number of tables with fixed columns, and to when the stores last changed. */
export async function awaitStartUp(
  stores: FollowedStore[],
  { tables, tablesLimitMs, quietMs, leastMs, limitMs }: StartUpPatience,
  signal: AbortSignal,
): Promise<{ tableCount: number; changedAfterMs: number }> {
  const startedAt = performance.now();
  let last = await outlineOf(stores);
  let [layoutMs, contentMs] = [0, 0];
  for (let ms = 0; ms < limitMs; ms = performance.now() - startedAt) {
    const hasTables = last.tableCount >= tables || ms >= tablesLimitMs;
    const isQuiet = ms - contentMs >= quietMs || ms - layoutMs >= CHURN_LIMIT_MS;
    if (hasTables && isQuiet && ms >= leastMs) break;

    await sleep(POLL_MS, undefined, { signal });
    const next = await outlineOf(stores);
    const now = performance.now() - startedAt;
    if (next.layout !== last.layout) layoutMs = now;
    if (next.layout !== last.layout || next.content !== last.content) contentMs = now;
    last = next;
  }
  return { tableCount: last.tableCount, changedAfterMs: contentMs };
}

/** A store that cannot be read, as under a migration's lock, counts as changing. */
export async function outlineOf(stores: FollowedStore[]): Promise<Outline> {
  const unknown = (): Outline => ({ tableCount: 0, layout: '', content: `${performance.now()}` });
  const each = await Promise.all(stores.map((store) => store.outline().catch(unknown)));
  return {
    tableCount: each.reduce((sum, { tableCount }) => sum + tableCount, 0),
    layout: each.map(({ layout }) => layout).join(),
    content: each.map(({ content }) => content).join(),
  };
}
