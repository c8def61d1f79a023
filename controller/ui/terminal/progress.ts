import { formatMs } from '../../analysis/wording/quantities';
import type { RunEvent } from '../../model/run-event';
import { eventText } from '../text/event-text';
import { visibleLine } from '../text/visible-text';
import { print, type Style } from './lines';

const CLEAR_LINE = '\r\x1b[2K';
const FRAMES = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const ESTIMATE_EVERY_MS = 30_000;
const STYLES: Partial<Record<RunEvent['type'], Style>> = { warning: 'yellow', finding: 'red' };

/** Progress on stderr: plain lines, or on a terminal, one live line for the executions. */
export class Progress {
  private readonly startedAt = performance.now();
  private readonly isLive = Boolean(process.stderr.isTTY) && process.env.TERM !== 'dumb';
  private timer?: NodeJS.Timeout;
  private latest = '';
  private left = '';
  private frame = 0;
  private estimatedAt?: number;

  readonly show = (event: RunEvent): void => {
    const text = eventText(event);
    const isExecution = event.type === 'execution';
    if (event.type !== 'finding') this.latest = isExecution ? text : '';
    if (isExecution)
      this.left = event.remainingMs < 1000 ? '' : `, about ${formatMs(event.remainingMs)} to go`;
    if (!this.isLive && isExecution) this.sayEstimate(event.remainingMs);
    if (!this.isLive || !isExecution) {
      this.clear();
      print(process.stderr, [{ text, style: STYLES[event.type] ?? 'dim' }]);
    }
    if (this.isLive) this.timer ??= setInterval(() => this.draw(), 100).unref();
  };

  /** Removes the live line, until the next thing is said. */
  clear(): void {
    if (this.timer) process.stderr.write(CLEAR_LINE);
    clearInterval(this.timer);
    this.timer = undefined;
  }

  /** A log has no live line to hold it. */
  private sayEstimate(remainingMs: number): void {
    const now = performance.now();
    // The first few plans say little of the pace.
    this.estimatedAt ??= now;
    if (remainingMs < ESTIMATE_EVERY_MS || now - this.estimatedAt < ESTIMATE_EVERY_MS) return;
    this.estimatedAt = now;
    print(process.stderr, [{ text: `About ${formatMs(remainingMs)} to go.` }]);
  }

  private draw(): void {
    const elapsed = formatMs(Math.max(1000, performance.now() - this.startedAt));
    const line = `${FRAMES[this.frame++ % FRAMES.length]} ${elapsed}${this.left}  ${visibleLine(this.latest)}`;
    process.stderr.write(CLEAR_LINE + line.slice(0, (process.stderr.columns || 80) - 1));
  }
}
