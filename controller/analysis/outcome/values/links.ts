// Ids differ in every execution, but the places that share one must go on sharing one.
import { isIdKey } from '../../identity/fresh';
import { isOwnIdKey } from './pairing';
import type { Filling } from './pattern';

/** A shorter random text may recur by chance. */
const SHORTEST_LINK = 6;

/** Where a value stands. */
export interface Field {
  key: string;
  /** The name of the effect whose record it is a field of. */
  table?: string;
}

/** The links of one execution, checked against those of the healthy runs. */
export class Links {
  private readonly bound = new Map<string, string>();
  /** For each healthy value of a counter, the values that it has in this execution. */
  private readonly renumbered = new Map<string, Set<string>>();

  /** A rolled-back insert uses up a number, so that its retry gets the next one. */
  renumber(usual: string, seen: string): void {
    this.renumbered.set(usual, (this.renumbered.get(usual) ?? new Set<string>()).add(seen));
  }

  isRenumbered(usual: string, seen: string): boolean {
    return this.renumbered.get(usual)?.has(seen) ?? false;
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
