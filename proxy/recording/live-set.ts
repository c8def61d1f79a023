interface Entry<Item> {
  item: Item;
  at: number;
}

/**
 * What is under way, in no order. A Set that items pass through quickly keeps them from dying young:
 * each table that V8 discards still holds its items, and points to the table that replaced it.
 */
export class LiveSet<Item> {
  private readonly entries: Entry<Item>[] = [];

  /** Returns what removes the item, which must be called only once. */
  add(item: Item): () => void {
    const entry = { item, at: this.entries.length };
    this.entries.push(entry);
    return () => {
      const last = this.entries.pop();
      if (!last || last === entry) return;
      last.at = entry.at;
      this.entries[entry.at] = last;
    };
  }

  list(): Item[] {
    return this.entries.map(({ item }) => item);
  }
}
