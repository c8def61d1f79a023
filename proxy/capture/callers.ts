import { isIPv6 } from 'node:net';
import { messageOf } from '../../wire/errors';
import type { Firewall } from './firewall';
import { callerSource, type Family, MARKS } from './rules';

const MOST_CALLERS = 1024;

/**
 * Lets the service see who really called, for its access rules and logs. Each caller's address gets
 * a mark, and a rule that gives the sidecar's connections with that mark the caller's address.
 */
export class Callers {
  private readonly marks = new Map<string, Promise<number>>();

  constructor(
    private readonly firewalls: Map<Family, Firewall>,
    private readonly warn: (sentence: string) => void,
  ) {}

  markFor(address: string): Promise<number> {
    const known = this.marks.get(address);
    if (known) return known;
    const firewall = this.firewalls.get(isIPv6(address) ? 6 : 4);
    if (!firewall || this.marks.size >= MOST_CALLERS) return Promise.resolve(MARKS.own);

    const mark = MARKS.firstCaller + this.marks.size;
    const ready = firewall.append(callerSource(mark, address)).then(
      () => mark,
      (error: unknown) => {
        this.warn(`The service sees its own address in place of ${address} (${messageOf(error)}).`);
        return MARKS.own;
      },
    );
    this.marks.set(address, ready);
    return ready;
  }
}
