import { formatMs } from '../../analysis/wording/quantities';
import { visibleLine } from '../text/visible-text';
import { print } from './lines';

const CLEAR_LINE = '\r\x1b[2K';
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Progress on stderr: plain lines, or on a terminal, one live line for the executions. */
export class Progress {
  private readonly startedAt = performance.now();
  private readonly isLive = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  private timer?: NodeJS.Timeout;
  private latest = '';
  private frame = 0;

  readonly say = (text: string): void => {
    const isStep = /^\[\d+\/\d+\]/.test(text);
    this.latest = isStep ? text : '';
    if (!this.isLive || !isStep) {
      this.clear();
      print(process.stderr, [{ text, style: text.startsWith('Warning') ? 'yellow' : 'dim' }]);
    }
    if (this.isLive) this.timer ??= setInterval(() => this.draw(), 100).unref();
  };

  /** Removes the live line, until the next thing is said. */
  clear(): void {
    if (this.timer) process.stderr.write(CLEAR_LINE);
    clearInterval(this.timer);
    this.timer = undefined;
  }

  private draw(): void {
    const elapsed = formatMs(Math.max(1000, performance.now() - this.startedAt));
    const line = `${FRAMES[this.frame++ % FRAMES.length]} ${elapsed}  ${visibleLine(this.latest)}`;
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  }
}
