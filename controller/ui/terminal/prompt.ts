import { createInterface } from 'node:readline';

/** Asks on stderr and reads lines from stdin, whether that is a terminal or a pipe. */
export class Prompt {
  // The terminal keeps its own line editing, and with it Ctrl-C.
  private readonly reader = createInterface({ input: process.stdin, terminal: false });
  private readonly lines = this.reader[Symbol.asyncIterator]();

  constructor(private readonly signal: AbortSignal) {
    signal.addEventListener('abort', () => this.close());
  }

  /** Null at the end of the input. */
  async ask(question: string): Promise<string | null> {
    process.stderr.write(`${question} `);
    const line = await this.lines.next();
    this.signal.throwIfAborted();
    if (!process.stdin.isTTY || line.done) process.stderr.write('\n');
    return line.done ? null : line.value.trim();
  }

  /** Asks until the answer starts one of the choices. An empty answer takes the fallback. */
  async choose<T extends string>(
    question: string,
    choices: readonly T[],
    fallback: T,
  ): Promise<T | null> {
    for (;;) {
      const answer = (
        await this.ask(`${question} (${choices.join(', ')}) [${fallback}]`)
      )?.toLowerCase();
      if (answer === undefined) return null;
      const choice = answer === '' ? fallback : choices.find((known) => known.startsWith(answer));
      if (choice) return choice;
    }
  }

  close(): void {
    this.reader.close();
  }
}
