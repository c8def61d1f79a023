import type { Clue } from '../../wire/late-work';

const LONGEST_WAIT_MS = 5;

/**
 * Sends clues in their order. Each message wakes every sidecar, so what was learned as one call
 * ended waits a moment, to go with the start of the next.
 */
export class ClueOutbox {
  private readonly waiting: Clue[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly send: (clues: Clue[]) => void) {}

  add(clue: Clue): void {
    this.waiting.push(clue);
    if (clue.type === 'learned') this.timer ??= setTimeout(() => this.flush(), LONGEST_WAIT_MS);
    else this.flush();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.waiting.length > 0) this.send(this.waiting.splice(0));
  }
}
