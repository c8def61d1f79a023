import { createPrivateKey, createPublicKey, X509Certificate } from 'node:crypto';
import {
  createSecureContext,
  type DetailedPeerCertificate,
  type SecureContext,
  type SecureVersion,
  type TLSSocket,
} from 'node:tls';
import { keyToPem, newKey } from '../../../trust/authority';
import { fieldsOf, type Issuer, nameOf, signLikeness, toPem } from '../../../trust/certificate';
import type { RunAuthority } from '../../../wire/authority';
import { AS_SIDECAR } from '../../transport/tls-channel';

const MOST_LIKENESSES = 500;
const LONGEST_CHAIN = 10;
const SHORTEST_RSA_KEY = 2048;

/** What a client is shown in place of one server's certificate. */
export interface Likeness {
  context: SecureContext;
  /** False where the real one did not verify. Then only a client that checks nothing accepts it. */
  trusted: boolean;
}

interface KnownRoot {
  certificate: Buffer;
  subject: Buffer;
  standIn: Issuer;
}

/** Makes certificates that a client accepts exactly when it would have accepted the real ones. */
export class Likenesses {
  private readonly key = newKey();
  private readonly nobody: Issuer = {
    name: nameOf('Heckler, for an unverified server'),
    key: this.key,
  };
  private readonly roots: KnownRoot[];
  private readonly verifiers = new Map<SecureVersion, SecureContext>();
  private readonly made = new Map<string, Likeness>();

  constructor(authority: RunAuthority) {
    const key = createPrivateKey(authority.key);
    this.roots = authority.standIns.flatMap(({ certificate: own, roots }) => {
      const standIn = { name: fieldsOf(Buffer.from(own, 'base64')).subject, key };
      // The callee's sidecar shows a likeness too, so a stand-in also stands for itself.
      return [own, ...roots].map((root) => {
        const certificate = Buffer.from(root, 'base64');
        return { certificate, subject: fieldsOf(certificate).subject, standIn };
      });
    });
  }

  /** For the connection to the server: it knows every root that any client of the stack trusts. */
  verifier(maxVersion: SecureVersion): SecureContext {
    const context =
      this.verifiers.get(maxVersion) ??
      createSecureContext({
        ...AS_SIDECAR,
        maxVersion,
        ca: this.roots.map(({ certificate }) => toPem(certificate)),
      });
    this.verifiers.set(maxVersion, context);
    return context;
  }

  of(server: TLSSocket): Likeness {
    const leaf = server.getPeerCertificate(true);
    const version = server.getProtocol() as SecureVersion;
    const id = [leaf.fingerprint256, server.authorized, version].join();
    const known = this.made.get(id);
    if (known) return known;

    const isWeak = leaf.modulus !== undefined && (leaf.bits ?? 0) < SHORTEST_RSA_KEY;
    const standIn = server.authorized && !isWeak ? this.standInFor(leaf) : undefined;
    const context = createSecureContext({
      key: keyToPem(this.key),
      cert: toPem(signLikeness(leaf.raw, createPublicKey(this.key), standIn ?? this.nobody)),
      minVersion: version,
      maxVersion: version,
      sessionIdContext: 'heckler',
    });
    const likeness = { context, trusted: standIn !== undefined };
    if (this.made.size < MOST_LIKENESSES) this.made.set(id, likeness);
    return likeness;
  }

  /** Follows the signatures from a leaf to the first root that is known. */
  private standInFor(leaf: DetailedPeerCertificate): Issuer | undefined {
    for (let link = leaf, depth = 0; depth < LONGEST_CHAIN; depth++) {
      const { raw, issuerCertificate: next } = link;
      const { issuer } = fieldsOf(raw);
      const root = this.roots.find(
        ({ subject, certificate }) => subject.equals(issuer) && isSignedBy(raw, certificate),
      );
      if (root) return root.standIn;
      if (!next || !isSignedBy(raw, next.raw)) break;
      link = next;
    }
    return undefined;
  }
}

function isSignedBy(certificate: Buffer, issuer: Buffer): boolean {
  return new X509Certificate(certificate).verify(new X509Certificate(issuer).publicKey);
}
