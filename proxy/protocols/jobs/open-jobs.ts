// The jobs that one service is working on. A worker may take a job on one connection and finish it
// on another, so they are kept by execution.
//
//     delivered ── its receipt, if it has one ──▶ done
//                              │ under `duplicate`
//                              ▼
//                   due again ── the worker's next poll is answered with the same bytes ──▶ delivered
import type { ProtocolName } from '../../../wire/call';
import type { OpenCall, ReplyCapture, Tap } from '../../recording/tap';
import type { Link } from '../protocol';
import { type DeliveredJob, delivery, tieOf, VERDICTS } from './job';

/** A worker that has not asked for more by now never will, and the fault goes unfired. */
const NEXT_POLL_LIMIT_MS = 10_000;
const WAKE_AFTER_MS = 300;

/** A job, and the reply that handed it over. */
export interface Handout {
  job: DeliveredJob;
  /** Null when it was too long to keep. */
  bytes: Buffer | null;
}

export interface Receipt {
  /** It is for the open job that has one of these as its `receipt`. */
  names: string[];
  verdict: ReplyCapture;
  againInMs?: number;
}

interface OpenJob extends Handout {
  call: OpenCall;
  verdict: ReplyCapture;
  /** Stops watching the connection that delivered it. */
  forget(): void;
}

const BY_EXECUTION = new WeakMap<object, OpenJobs>();

export class OpenJobs {
  /** Repeats the latest notification, for a worker that asks for a job only when it is told to. */
  wake?: () => void;
  private readonly byReceipt = new Map<string, OpenJob>();
  private readonly dueAgain = new Set<OpenJob>();
  private readonly behindOthers = new Set<string>();

  /** Null until the sidecar is first armed. */
  static of({ settings }: Tap): OpenJobs | null {
    if (!settings) return null;
    const jobs = BY_EXECUTION.get(settings) ?? new OpenJobs();
    BY_EXECUTION.set(settings, jobs);
    return jobs;
  }

  /** Resolves once the reply may go on to the worker. For `batched`, see `CallHead`. */
  async deliver(
    { tap, client }: Link,
    protocol: ProtocolName,
    handout: Handout,
    batched = false,
  ): Promise<void> {
    const { job, bytes } = handout;
    const { head, request } = delivery(protocol, job, bytes?.length ?? 0);
    head.batched = batched;
    this.abandon(job.receipt);
    await tap.admit(head);
    if (client.destroyed) return;
    const call = tap.begin({ ...head, streaming: bytes === null }, request);
    if (!call) return;

    const workerLeft = (): void => this.abandon(job.receipt);
    const forget = (): void => void client.off('close', workerLeft);
    const open = { ...handout, call, verdict: VERDICTS.taken, forget };
    if (job.receipt === undefined) return this.conclude(open);
    client.setMaxListeners(0).once('close', workerLeft);
    this.byReceipt.set(job.receipt, open);
  }

  /** A worker may ask for all the waiting rows and take only the first. The rest then come again. */
  async deliverRow(
    link: Link,
    protocol: ProtocolName,
    handout: Handout,
    batched: boolean,
  ): Promise<void> {
    const row = tieOf(handout.bytes ?? JSON.stringify(handout.job.data));
    const wasPassedOver = this.behindOthers.delete(row);
    if (batched) this.behindOthers.add(row);
    if (!wasPassedOver) await this.deliver(link, protocol, handout, batched);
  }

  acknowledge({ names, verdict, againInMs }: Receipt): void {
    const open = this.remove(names.find((name) => this.byReceipt.has(name)));
    if (!open) return;
    if (againInMs === undefined) this.conclude({ ...open, verdict });
    else open.call.finish({ reply: verdict, ending: 'replied', againInMs });
  }

  /** The job to hand out a second time, if one from these sources is due. */
  takeRepeat(sources: string[]): (Handout & { bytes: Buffer }) | undefined {
    const open = [...this.dueAgain].find(({ job }) => sources.includes(job.source));
    if (!open?.bytes) return undefined;
    this.dueAgain.delete(open);
    open.call.fired();
    open.call.finish({ reply: open.verdict, ending: 'replied', againInMs: 0 });
    return { job: open.job, bytes: open.bytes };
  }

  private conclude(open: OpenJob): void {
    const finish = (): void => {
      this.dueAgain.delete(open);
      open.call.finish({ reply: open.verdict, ending: 'replied' });
    };
    if (open.call.interference?.deliveries !== 2) return finish();
    this.dueAgain.add(open);
    open.call.handled();
    open.call.hold(finish, NEXT_POLL_LIMIT_MS);
    setTimeout(() => this.dueAgain.has(open) && this.wake?.(), WAKE_AFTER_MS).unref();
  }

  /** The store still has the job, and hands it out again once its lock has run out. */
  private abandon(receipt: string | undefined): void {
    this.remove(receipt)?.call.finish({ reply: null, ending: 'reset', againInMs: 0 });
  }

  private remove(receipt = ''): OpenJob | undefined {
    const open = this.byReceipt.get(receipt);
    this.byReceipt.delete(receipt);
    open?.forget();
    return open;
  }
}
