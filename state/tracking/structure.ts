import type { ChangedRow } from '../../wire/changed-row';
import type { Store, StoreObject } from '../store';

type Objects = Map<string, StoreObject>;

const objectsOf = async (store: Store): Promise<Objects> =>
  new Map(((await store.objects?.()) ?? []).map((object) => [object.id, object]));

const onlyIn = (objects: Objects, others: Objects): StoreObject[] =>
  [...objects.values()].filter(({ id }) => !others.has(id));

/** Follows which schemas, tables and the like a store has. */
export class Structure {
  private latest: Objects;

  private constructor(private readonly original: Objects) {
    this.latest = original;
  }

  static async of(store: Store): Promise<Structure> {
    return new Structure(await objectsOf(store));
  }

  /** Those that have appeared since the snapshot, as of the last look. */
  get added(): StoreObject[] {
    return onlyIn(this.latest, this.original);
  }

  /** What has come or gone since the last look. */
  async look(store: Store): Promise<ChangedRow[]> {
    const [before, after] = [this.latest, await objectsOf(store)];
    this.latest = after;
    return [
      ...this.rowsOf(onlyIn(after, before), 'after'),
      ...this.rowsOf(onlyIn(before, after), 'before'),
    ];
  }

  /** A new schema stands for all that is in it, whichever look finds that. */
  private rowsOf(objects: StoreObject[], side: 'before' | 'after'): ChangedRow[] {
    return objects.flatMap(({ id, noun, within }) => {
      if (!noun || within.some((outer) => !this.original.has(outer))) return [];
      const row = { table: noun, isKey: false, rowId: id, before: null, after: null };
      return { ...row, kind: 'structure', [side]: { name: noun } };
    });
  }
}
