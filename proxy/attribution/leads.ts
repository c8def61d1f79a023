import type { Clue, Lead } from '../../wire/late-work';

/** The longest wait for the bus, which a delivery must not outlast if the bus is down. */
const ECHO_LIMIT_MS = 1000;

/** A lead, and what has been learned of it since it began. */
export interface KnownLead extends Lead {
  endedAt?: number;
  /** Its own, and those of the calls made for it. */
  values: Set<number>;
}

/** The leads of one execution, from every sidecar, as one of them knows them. */
export class Leads {
  private readonly byKey = new Map<string, KnownLead>();
  private readonly byTie = new Map<string, KnownLead[]>();
  private readonly echoes = new Map<number, () => void>();
  private echoesSent = 0;

  constructor(private readonly send: (clue: Clue) => void) {}

  /** Oldest first, as far as the bus kept their order. */
  get all(): KnownLead[] {
    return [...this.byKey.values()];
  }

  get(key: string): KnownLead | undefined {
    return this.byKey.get(key);
  }

  /** The leads among a call's ancestors. */
  above(key: string): KnownLead[] {
    return [...key.matchAll(/\//g)].flatMap(({ index }) => this.get(key.slice(0, index)) ?? []);
  }

  messagesWith(tie: string | undefined): KnownLead[] {
    return this.byTie.get(tie ?? '') ?? [];
  }

  tell(clue: Clue): void {
    this.learn(clue);
    this.send(clue);
  }

  hear(clue: Clue, own: boolean): void {
    if (!own) this.learn(clue);
    else if (clue.type === 'echo') this.echoes.get(clue.id)?.();
  }

  /** A publisher's sidecar tells of a message before it forwards it, yet the broker may be faster. */
  catchUp(): Promise<void> {
    const id = ++this.echoesSent;
    return new Promise((resolve) => {
      const heard = (): void => {
        clearTimeout(limit);
        this.echoes.delete(id);
        resolve();
      };
      const limit = setTimeout(heard, ECHO_LIMIT_MS).unref();
      this.echoes.set(id, heard);
      this.send({ type: 'echo', id });
    });
  }

  private learn(clue: Clue): void {
    if (clue.type === 'lead') {
      const lead = { ...clue.lead, values: new Set(clue.values) };
      this.byKey.set(lead.key, lead);
      for (const tie of lead.ties ?? []) this.byTie.set(tie, [...this.messagesWith(tie), lead]);
    } else if (clue.type === 'learned') {
      const lead = this.byKey.get(clue.key);
      if (!lead) return;
      lead.endedAt ??= clue.endedAt;
      for (const value of clue.values) lead.values.add(value);
    }
  }
}
