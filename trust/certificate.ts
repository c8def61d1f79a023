// Reads and signs X.509 certificates (RFC 5280 §4.1). Each is a Buffer of DER.
import { createHash, createPublicKey, type KeyObject, randomBytes, sign } from 'node:crypto';
import { decodeDer, encodeDer, objectId, partAt, partsOf, sequence, TAG } from './der';

const COMMON_NAME = '550403';
const SUBJECT_KEY_ID = '551d0e';
const KEY_USAGE = '551d0f';
const SUBJECT_ALT_NAME = '551d11';
const BASIC_CONSTRAINTS = '551d13';
const AUTHORITY_KEY_ID = '551d23';
const EXTENDED_KEY_USAGE = '551d25';
const ECDSA_WITH_SHA256 = sequence(objectId('2a8648ce3d040302'));

const VERSION_TAG = 0xa0;
const EXTENSIONS_TAG = 0xa3;
const KEY_ID_TAG = 0x80;
const VERSION_3 = encodeDer(VERSION_TAG, encodeDer(TAG.integer, Buffer.of(2)));
const TRUE = Buffer.of(0x01, 1, 0xff);
const SIGNS_CERTIFICATES = encodeDer(TAG.bitString, Buffer.of(1, 0x06));

const DAY_MS = 24 * 60 * 60 * 1000;

/** Each field is DER. */
interface CertificateFields {
  issuer: Buffer;
  validity: Buffer;
  subject: Buffer;
  /** By object id, in hex. */
  extensions: Map<string, Buffer>;
}

/** Throws a RangeError for what is no certificate. */
export function fieldsOf(certificate: Buffer): CertificateFields {
  const parts = partsOf(partAt(decodeDer(certificate), 0)).filter(({ tag }) => tag !== VERSION_TAG);
  const [, , issuer, validity, subject] = parts;
  if (!issuer || !validity || !subject) throw new RangeError('A certificate lacks a field.');
  const wrapper = parts.find(({ tag }) => tag === EXTENSIONS_TAG);
  const extensions = wrapper ? partsOf(partAt(wrapper, 0)) : [];
  return {
    issuer: issuer.bytes,
    validity: validity.bytes,
    subject: subject.bytes,
    extensions: new Map(
      extensions.map((each) => [partAt(each, 0).content.toString('hex'), each.bytes]),
    ),
  };
}

export function isRoot(certificate: Buffer): boolean {
  const { issuer, subject } = fieldsOf(certificate);
  return issuer.equals(subject);
}

export function mayIssue(certificate: Buffer): boolean {
  const constraints = fieldsOf(certificate).extensions.get(BASIC_CONSTRAINTS);
  return constraints !== undefined && partAt(decodeDer(constraints), -1).content.includes(TRUE);
}

export function toPem(certificate: Buffer): string {
  const lines = certificate.toString('base64').replace(/.{1,64}/g, '$&\n');
  return `-----BEGIN CERTIFICATE-----\n${lines}-----END CERTIFICATE-----\n`;
}

export function nameOf(commonName: string): Buffer {
  const text = encodeDer(TAG.utf8String, Buffer.from(commonName));
  return sequence(encodeDer(TAG.set, sequence(objectId(COMMON_NAME), text)));
}

/** As `openssl x509 -hash` gives it, for a subject that `nameOf` made of plain words. */
export function hashOfName(certificate: Buffer): string {
  const commonName = partAt(decodeDer(fieldsOf(certificate).subject), 0, 0, 1).content.toString();
  const canonical = decodeDer(nameOf(commonName.toLowerCase())).content;
  return createHash('sha1').update(canonical).digest().subarray(0, 4).reverse().toString('hex');
}

export interface Issuer {
  /** DER. */
  name: Buffer;
  /** A private key on an elliptic curve. */
  key: KeyObject;
}

export function signRoot(issuer: Issuer): Buffer {
  const now = Date.now();
  const validity = sequence(utcTime(now - 30 * DAY_MS), utcTime(now + 365 * DAY_MS));
  return signed(issuer, { validity, subject: issuer.name, key: createPublicKey(issuer.key) }, [
    extension(BASIC_CONSTRAINTS, TRUE, sequence(TRUE)),
    extension(KEY_USAGE, TRUE, SIGNS_CERTIFICATES),
    extension(SUBJECT_KEY_ID, null, encodeDer(TAG.octetString, keyIdOf(issuer))),
  ]);
}

/** A server's certificate with another key and issuer. What a client checks in it stays as it was. */
export function signLikeness(real: Buffer, publicKey: KeyObject, issuer: Issuer): Buffer {
  const { validity, subject, extensions } = fieldsOf(real);
  return signed(issuer, { validity, subject, key: publicKey }, [
    ...[SUBJECT_ALT_NAME, EXTENDED_KEY_USAGE].flatMap((id) => extensions.get(id) ?? []),
    extension(AUTHORITY_KEY_ID, null, sequence(encodeDer(KEY_ID_TAG, keyIdOf(issuer)))),
  ]);
}

function signed(
  issuer: Issuer,
  { validity, subject, key }: { validity: Buffer; subject: Buffer; key: KeyObject },
  extensions: Buffer[],
): Buffer {
  const body = sequence(
    VERSION_3,
    // The first byte keeps the serial number positive.
    encodeDer(TAG.integer, Buffer.of(1), randomBytes(15)),
    ECDSA_WITH_SHA256,
    issuer.name,
    validity,
    subject,
    key.export({ type: 'spki', format: 'der' }),
    encodeDer(EXTENSIONS_TAG, sequence(...extensions)),
  );
  const signature = encodeDer(TAG.bitString, Buffer.of(0), sign('sha256', body, issuer.key));
  return sequence(body, ECDSA_WITH_SHA256, signature);
}

function extension(id: string, critical: typeof TRUE | null, value: Buffer): Buffer {
  return sequence(objectId(id), critical ?? Buffer.of(), encodeDer(TAG.octetString, value));
}

/** From the name, since issuers that share a key must not be taken for each other. */
const keyIdOf = ({ name }: Issuer): Buffer => createHash('sha1').update(name).digest();

function utcTime(ms: number): Buffer {
  const digits = new Date(ms).toISOString().replace(/\D/g, '').slice(2, 14);
  return encodeDer(TAG.utcTime, Buffer.from(`${digits}Z`));
}
