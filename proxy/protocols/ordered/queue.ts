/** First in, first out. `Array.shift` would make a pipeline of a million requests quadratic. */
export class Queue<Item> {
  private items: Item[] = [];
  private start = 0;

  get first(): Item | undefined {
    return this.items[this.start];
  }

  push(item: Item): void {
    this.items.push(item);
  }

  shift(): void {
    if (++this.start * 2 < this.items.length) return;
    this.items = this.items.slice(this.start);
    this.start = 0;
  }
}
