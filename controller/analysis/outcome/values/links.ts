// Ids differ in every execution, but the places that share one must go on sharing one.
import { isIdKey } from '../../identity/fresh';
import { isOwnIdKey } from './pairing';
import type { Filling } from './pattern';

/** A shorter random text may recur by chance. */
const SHORTEST_LINK = 6;

/** Stands for the table of a reference that may point at any. */
export const ANY_TABLE = '*';

/** Where a value stands. */
export interface Field {
  key: string;
  /** The name of the effect whose record it is a field of. */
  table?: string;
}

/** The links of one execution, checked against those of the healthy runs. */
export class Links {
  private readonly bound = new Map<string, string>();
  /** Each table, with the id that one of its new rows has when healthy, and the id that it has now. */
  private readonly renumbered = new Set<string>();

  /** A rolled-back insert uses up a number, so that its retry gets the next one. */
  renumber(usual: string, seen: string, table: string): void {
    for (const within of [table, ANY_TABLE]) this.renumbered.add(`${within} ${usual} ${seen}`);
  }

  isRenumbered(usual: string, seen: string, table = ANY_TABLE): boolean {
    return this.renumbered.has(`${table} ${usual} ${seen}`);
  }

  /** False if an earlier place that shares this id when healthy holds another now. */
  holds({ gap, text }: Filling, field: Field): boolean {
    const scope = scopeOf(gap.shape.kind, gap.samples, field);
    if (scope === undefined) return true;
    const link = JSON.stringify([scope, gap.samples]);
    if (!this.bound.has(link)) this.bound.set(link, text);
    return this.bound.get(link) === text;
  }
}

/** Counters run in step by chance, so a number is a link only where its field's name says so. */
function scopeOf(kind: string, samples: string[], { key, table }: Field): string | undefined {
  if (kind === 'id') return samples.every(({ length }) => length >= SHORTEST_LINK) ? '' : undefined;
  if (kind !== 'number' || !isIdKey(key)) return undefined;
  if (!isOwnIdKey(key)) return stemOf(key.replace(/[_-]?id$/i, ''));
  return table === undefined ? undefined : stemOf(table.split(/[ .]/).at(-1) ?? table);
}

const stemOf = (name: string): string => name.toLowerCase().replace(/[^a-z]|s$/g, '');
