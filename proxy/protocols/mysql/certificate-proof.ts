// Since 11.4, MariaDB ends a login in TLS with a digest of the password, the challenge and its own
// certificate. A client that knows no authority for that certificate checks the digest instead. It
// has seen Heckler's certificate, so it hangs up, and without the password no digest would suit it.
import type { Conversation } from '../ordered/conversation';
import { PacketFields } from './packets';

/** The byte that stands for SHA-256, and then the digest in hex. */
const SHA_256 = 0x01;
const PROOF_LENGTH = 65;

/** A client that checks hangs up at once. One that stays silent for longer has opened a spare. */
const VERDICT_MS = 3000;

export function carriesProof(ok: Buffer): boolean {
  const fields = new PacketFields(ok, 1);
  // The affected rows, the insert id, the status and the number of warnings.
  fields.count();
  fields.count();
  fields.bytes(4);
  const info = fields.counted();
  return info.length === PROOF_LENGTH && info[0] === SHA_256;
}

/** A client that accepts the proof, or ignores it, sends a command before it leaves, if only to quit. */
export function awaitVerdictOnProof({ link, requests, replies }: Conversation): void {
  const { client, upstream, tls } = link;
  const afterLogin = requests.position;
  const stopWaiting = (): void => void client.off('end', left).off('close', left);
  function left(): void {
    stopWaiting();
    if (replies.ended || upstream.destroyed) return;
    // A last command may have arrived with the end, and not be read yet.
    setImmediate(() => requests.position === afterLogin && tls?.refuse('certificate-proof'));
  }
  client.on('end', left).on('close', left);
  setTimeout(stopWaiting, VERDICT_MS).unref();
}
