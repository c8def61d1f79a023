import type { ValueReader } from './value';

const CONFIRMATION = /^([ps]?)(un)?subscribe$/;
const MESSAGE = /^[ps]?message$/;

/** Follows what the server confirms, since RESP2 gives a published message no type of its own. */
export class Subscriptions {
  /** By the prefix of their commands: channels, patterns and shard channels. */
  private counts: Record<string, number> = {};
  /** In RESP3 pushes have a type, and a subscriber can get any list in reply to a command. */
  private typed = false;

  /** Whether this value is no reply to the command `awaited`, nor to any other. */
  isPush(reader: ValueReader, awaited = ''): boolean {
    if (reader.type !== '>' && reader.type !== '*') return false;
    const kind = kindOf(reader);
    if (CONFIRMATION.test(kind) && kind === awaited.toLowerCase()) return false;
    if (reader.type === '>') return true;
    return this.listening && (MESSAGE.test(kind) || CONFIRMATION.test(kind));
  }

  /** Notes a confirmation, and gives the number of subscriptions of its kind that are left. */
  confirm(reader: ValueReader): number | null {
    const family = CONFIRMATION.exec(kindOf(reader))?.[1];
    if (family === undefined || !Array.isArray(reader.value)) return null;
    this.typed = reader.type === '>';
    // The server counts channels and patterns together.
    const other = family === 's' ? 0 : (this.counts[family === 'p' ? '' : 'p'] ?? 0);
    return (this.counts[family] = Number(reader.value[2]) - other);
  }

  reset(): void {
    this.counts = {};
  }

  private get listening(): boolean {
    return !this.typed && Object.values(this.counts).some((count) => count > 0);
  }
}

function kindOf({ value }: ValueReader): string {
  return Array.isArray(value) && typeof value[0] === 'string' ? value[0] : '';
}
