// Sends a test's requests to a stack in place of the test, as far as the test itself would go.
import { Agent } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXECUTION_HEADER } from '../../../wire/mark';
import { urlVariable } from '../../../wire/stack';
import { type Piece, readSource } from '../../analysis/screening/bindings';
import {
  type NamedValues,
  type RawReply,
  type RawRequest,
  replyFields,
  withFields,
} from '../../analysis/screening/fields';
import { formOf, type ScriptStep } from '../../analysis/screening/script';
import type { Bookmark, SubstituteTarget, TestSubstitute } from '../executor';
import { send } from '../http/send';
import { madeLike } from './made-values';

/** A poll goes on for so many times as long as the healthy one did, and this much more. */
const POLL_PATIENCE = { times: 3, ms: 1000 };

/** The replay cannot tell what the test would send. */
class Unsure extends Error {}

/** A poll has gone on for long enough. The test itself might wait longer. */
class OutOfPatience extends Error {}

/** One run of a script. */
export class Replay implements TestSubstitute {
  /** The unusual reply at which it stopped, as a step and a form. */
  stoppedAt?: string;
  /** It may have sent less than the test would, or something else. */
  isUnsure = false;
  /** It stopped at a poll whose answer did not come. */
  gaveUp = false;
  /** Some run of it began at a checkpoint, with an app that had met the request before. */
  wasResumed = false;
  bookmark?: Bookmark;
  private replies: NamedValues[] = [];
  private made = new Map<string, string>();

  /** `goesOnAfter` holds the unusual replies that the real test was seen to read on from. */
  constructor(
    private readonly steps: ScriptStep[],
    private readonly goesOnAfter: ReadonlySet<string>,
    private readonly limitMs: number,
  ) {}

  async run(given: SubstituteTarget, from?: Bookmark): Promise<boolean> {
    const target = {
      ...given,
      signal: AbortSignal.any([given.signal, AbortSignal.timeout(Math.ceil(this.limitMs))]),
    };
    this.stoppedAt = this.bookmark = undefined;
    this.wasResumed ||= from !== undefined;
    this.replies = [...(from?.replies ?? [])];
    this.made = new Map(from?.made);
    const agent = new Agent({ keepAlive: true });
    try {
      for (const [index, step] of this.steps.entries()) {
        if (index < this.replies.length) continue;
        const made = new Map(this.made);
        const reply = await this.take(step, target, agent);
        const form = reply ? formOf(reply) : 'nothing';
        if (form !== step.form && !this.goesOnAfter.has(`${index} ${form}`)) {
          this.stoppedAt = `${index} ${form}`;
          this.bookmark = { replies: this.replies, made, isMarked: step.isMarked };
          break;
        }
        this.replies.push(reply ? replyFields(reply) : new Map());
      }
    } catch (error) {
      if (error instanceof OutOfPatience) this.gaveUp = true;
      else if (error instanceof Unsure) this.isUnsure = true;
      else throw error;
    } finally {
      agent.destroy();
    }
    given.signal.throwIfAborted();
    return this.replies.length === this.steps.length;
  }

  /** Resolves to nothing if the connection failed. */
  private async take(
    step: ScriptStep,
    { env, execution, signal }: SubstituteTarget,
    agent: Agent,
  ): Promise<RawReply | undefined> {
    const origin = env[urlVariable(step.service, step.port)];
    if (!origin) throw new Unsure();
    const request = this.requestOf(step);
    if (step.isMarked) request.headers.push([EXECUTION_HEADER, execution]);
    const { poll } = step;
    const givesUpAt =
      performance.now() + POLL_PATIENCE.times * (poll?.forMs ?? 0) + POLL_PATIENCE.ms;
    for (;;) {
      const reply = await send(origin, request, { agent, signal }).catch(() => undefined);
      if (signal.aborted) throw new Unsure();
      if (!poll || !reply) return reply;
      const fields = replyFields(reply);
      const isDone = poll.until.every(([name, value]) => fields.get(name) === value);
      if (isDone && formOf(reply) === step.form) return reply;
      if (performance.now() > givesUpAt) throw new OutOfPatience();
      await sleep(poll.everyMs);
    }
  }

  private requestOf({ request, bindings }: ScriptStep): RawRequest {
    return withFields(
      request,
      (name, value) =>
        bindings
          .get(name)
          ?.map((piece) => this.textOf(piece))
          .join('') ?? value,
    );
  }

  private textOf(piece: Piece): string {
    if (typeof piece === 'string') return piece;
    if ('made' in piece) {
      const key = piece.made.join('\n');
      if (!this.made.has(key)) this.made.set(key, madeLike(piece.made));
      return this.made.get(key) as string;
    }
    const [value, ...others] = new Set(
      piece.sources.flatMap(
        (source) => readSource(source, this.replies[source.step]?.get(source.field) ?? '') ?? [],
      ),
    );
    // Two small ids may have gone together until now, and only the test knows which it reads.
    if (value === undefined || others.length > 0) throw new Unsure();
    return value;
  }
}
