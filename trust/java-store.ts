// Java keeps what it trusts in a JKS or a PKCS #12 file, and opens either one whichever it expects.
import { createDecipheriv, createHash, pbkdf2Sync } from 'node:crypto';
import { decodeDer, type DerValue, partAt, partsOf } from './der';

const JKS_MAGIC = 0xfeedfeed;
const JKS_VERSION = 2;
const TRUSTED_ENTRY = 2;
const DIGEST_SALT = 'Mighty Aphrodite';

const PLAIN_DATA = '2a864886f70d010701';
const CERTIFICATE_BAG = '2a864886f70d010c0a0103';

/** Throws unless the store holds only certificates, and the password opens it. */
export function readJavaStore(store: Buffer, password: string): Buffer[] {
  return store.readUInt32BE(0) === JKS_MAGIC ? readJks(store) : readPkcs12(store, password);
}

export function writeJavaStore(certificates: Buffer[], password: string): Buffer {
  const entries = certificates.flatMap((certificate, index) => [
    integer(TRUSTED_ENTRY, 4),
    counted(Buffer.from(`authority-${index}`), 2),
    // When it was added.
    Buffer.alloc(8),
    counted(Buffer.from('X.509'), 2),
    counted(certificate, 4),
  ]);
  const header = [JKS_MAGIC, JKS_VERSION, certificates.length].map((value) => integer(value, 4));
  const body = Buffer.concat([...header, ...entries]);
  const digest = createHash('sha1')
    .update(Buffer.from(password, 'utf16le').swap16())
    .update(DIGEST_SALT)
    .update(body);
  return Buffer.concat([body, digest.digest()]);
}

function readJks(store: Buffer): Buffer[] {
  let at = 8;
  const number = (size: number): number => store.readUIntBE((at += size) - size, size);
  const bytes = (length: number): Buffer => store.subarray(at, (at += length));
  const certificates = [];
  for (let left = number(4); left > 0; left--) {
    if (number(4) !== TRUSTED_ENTRY) throw new RangeError('The store holds a key.');
    // Its alias, its date and its type.
    bytes(number(2));
    bytes(8);
    bytes(number(2));
    certificates.push(bytes(number(4)));
  }
  return certificates;
}

/** RFC 7292 §4. */
function readPkcs12(store: Buffer, password: string): Buffer[] {
  const safes = partsOf(decodeDer(partAt(decodeDer(store), 1, 1, 0).content));
  const bags = safes.flatMap((safe) => {
    const inner = partAt(safe, 1, 0);
    const content = kindOf(safe) === PLAIN_DATA ? inner.content : decrypt(inner, password);
    return partsOf(decodeDer(content));
  });
  return bags.map((bag) => {
    if (kindOf(bag) !== CERTIFICATE_BAG) throw new RangeError('The store holds a key.');
    return partAt(bag, 1, 0, 1, 0).content;
  });
}

/** PBES2 (RFC 8018 §6.2) with the algorithms that `keytool` has chosen since 2021. */
function decrypt(encrypted: DerValue, password: string): Buffer {
  const scheme = partAt(encrypted, 1, 1, 1);
  const salt = partAt(scheme, 0, 1, 0).content;
  const rounds = partAt(scheme, 0, 1, 1).content;
  const key = pbkdf2Sync(password, salt, rounds.readUIntBE(0, rounds.length), 32, 'sha256');
  const cipher = createDecipheriv('aes-256-cbc', key, partAt(scheme, 1, 1).content);
  return Buffer.concat([cipher.update(partAt(encrypted, 1, 2).content), cipher.final()]);
}

const kindOf = (value: DerValue): string => partAt(value, 0).content.toString('hex');

function integer(value: number, size: number): Buffer {
  const bytes = Buffer.alloc(size);
  bytes.writeUIntBE(value, 0, size);
  return bytes;
}

const counted = (bytes: Buffer, size: number): Buffer =>
  Buffer.concat([integer(bytes.length, size), bytes]);
