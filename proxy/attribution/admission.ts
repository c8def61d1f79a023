import { randomUUID } from 'node:crypto';
import { ENTRY_WAIT_LIMIT_MS } from '../../wire/arming';

/** Entry requests that wait for the controller, which alone sees the whole stack settle. */
export class Admission {
  private readonly waiting = new Map<string, () => void>();

  constructor(private readonly ask: (ticket: string, marked: boolean) => void) {}

  wait(marked: boolean): Promise<void> {
    const ticket = randomUUID();
    return new Promise((resolve) => {
      const timer = setTimeout(() => this.admit(ticket), ENTRY_WAIT_LIMIT_MS);
      this.waiting.set(ticket, () => {
        clearTimeout(timer);
        resolve();
      });
      this.ask(ticket, marked);
    });
  }

  admit(ticket: string): void {
    this.waiting.get(ticket)?.();
    this.waiting.delete(ticket);
  }

  admitAll(): void {
    for (const ticket of this.waiting.keys()) this.admit(ticket);
  }
}
