import type { Link } from '../protocol';
import { AmqpFields } from './fields';
import { type AmqpFrame, METHODS } from './frames';
import { VirtualHost } from './virtual-host';

/**
 * Keeps what a client says to log in, in memory only, as steps that each get one answer:
 *
 *   header ─▶ start    start-ok ─▶ tune    tune-ok, open ─▶ open-ok
 */
export class AmqpLogin {
  private readonly steps: Buffer[];
  private tuning: Buffer = Buffer.alloc(0);
  private hostName = '/';

  constructor(header: Buffer) {
    this.steps = [header];
  }

  fromClient({ method, payload, bytes }: AmqpFrame): void {
    if (method === METHODS.connectionStartOk || method === METHODS.connectionSecureOk) {
      this.steps.push(Buffer.from(bytes));
    }
    if (method === METHODS.connectionTuneOk) this.tuning = bytes;
    if (method !== METHODS.connectionOpen) return;
    this.hostName = new AmqpFields(payload).shortString();
    this.steps.push(Buffer.concat([this.tuning, bytes]));
  }

  /** Call this once the broker has accepted the login. */
  enter(link: Link): VirtualHost {
    const host = link.tap.queuesAt(this.hostName, () => new VirtualHost(this.hostName));
    host.reachBy(link, this.steps);
    return host;
  }
}
