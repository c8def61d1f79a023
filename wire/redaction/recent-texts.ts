/** Counted with a little for each entry, so that many short texts are bounded too. */
const MOST_CHARACTERS = 4_000_000;
const ENTRY_SIZE = 64;

/** Executions share most of their texts, so what is known of one is kept for as long as it keeps coming. */
export class RecentTexts {
  private newer = new Set<string>();
  private older = new Set<string>();
  private size = 0;

  has(text: string): boolean {
    if (this.newer.has(text)) return true;
    if (!this.older.has(text)) return false;
    this.add(text);
    return true;
  }

  add(text: string): void {
    if (this.size > MOST_CHARACTERS)
      [this.older, this.newer, this.size] = [this.newer, new Set(), 0];
    this.newer.add(text);
    this.size += text.length + ENTRY_SIZE;
  }
}
