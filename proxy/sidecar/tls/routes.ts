import type { RunAuthority } from '../../../wire/authority';
import type { TlsRefusal } from '../../transport/transport';
import { Likenesses } from './likenesses';

const MOST_ROUTES = 500;

/** Null where TLS is not to be opened. It rejects while the answer is out of reach. */
export type AuthoritySource = () => Promise<RunAuthority | null>;

/**
 * What one sidecar has learned of the TLS on each of its routes.
 *
 *   new ─ a client speaks ─▶ working ─ a client refuses ─▶ passed through, for good
 *    └──────────────────── a client refuses ─────────────▶
 */
export class TlsRoutes {
  private faulted = false;
  private readonly working = new Set<string>();
  private readonly refusals = new Map<string, TlsRefusal>();
  private fetched?: Promise<Likenesses | null>;

  constructor(
    private readonly source: AuthoritySource,
    /** A client's connection has failed because it was opened. */
    private readonly spoiled: () => void,
  ) {}

  /** Fetched when first needed, so that an app without TLS pays nothing. */
  likenesses(): Promise<Likenesses | null> {
    return (this.fetched ??= this.source().then(
      (authority) => authority && new Likenesses(authority),
      () => {
        this.fetched = undefined;
        return null;
      },
    ));
  }

  /** From now on, a client that hangs up on a working route may have other reasons. */
  expectFaults(): void {
    this.faulted = true;
  }

  forget(): void {
    this.fetched = undefined;
    this.faulted = false;
    this.working.clear();
    this.refusals.clear();
  }

  refusalOn(route: string): TlsRefusal | undefined {
    return this.refusals.size < MOST_ROUTES ? this.refusals.get(route) : 'handshake';
  }

  worked(route: string): void {
    if (this.working.size < MOST_ROUTES) this.working.add(route);
  }

  /** The client left without a word, which is how most refuse a certificate. */
  hungUp(route: string, refusal: TlsRefusal): void {
    if (!(this.faulted && this.working.has(route))) this.refuse(route, refusal);
  }

  refuse(route: string, refusal: TlsRefusal): void {
    if (this.passUnharmed(route, refusal)) this.spoiled();
  }

  /** For a refusal that the client has not noticed. Returns whether it is news. */
  passUnharmed(route: string, refusal: TlsRefusal): boolean {
    if (this.refusalOn(route)) return false;
    this.refusals.set(route, refusal);
    return true;
  }
}
