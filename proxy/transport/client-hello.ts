import type { Channel } from './channel';

const RECORD_HEADER_LENGTH = 5;
const SERVER_NAME = 0;
const SUPPORTED_GROUPS = 10;
const APPLICATION_PROTOCOLS = 16;
const SUPPORTED_VERSIONS = 43;
const TLS_1_3 = 0x0304;

/** A sidecar offers the usual groups in an order that no other client has, which the next one sees. */
export const SIDECAR_GROUPS = 'X25519:prime256v1:secp521r1:secp384r1:X448';
const SIDECAR_GROUP_IDS = Buffer.from('000a001d001700190018001e', 'hex');

export interface ClientHello {
  /** RFC 6066 §3. */
  host?: string;
  /** RFC 7301. */
  protocols: string[];
  newestVersion: 'TLSv1.2' | 'TLSv1.3';
  fromSidecar: boolean;
}

/** RFC 8446 §5.1: a handshake record, then major version 3. */
export function isTls(opening: Buffer): boolean {
  return opening[0] === 0x16 && (opening[1] ?? 3) === 3;
}

/** What a ClientHello says, as far as it has arrived. */
export function parseHello(bytes: Buffer): ClientHello {
  const extensions = extensionsOf(bytes);
  const name = extensions.get(SERVER_NAME)?.toString('latin1', 5).toLowerCase() ?? '';
  const versions = extensions.get(SUPPORTED_VERSIONS)?.subarray(1) ?? Buffer.of();
  const offers = (version: number): boolean =>
    versions.some((byte, at) => at % 2 === 0 && (byte << 8) + (versions[at + 1] ?? 0) === version);
  return {
    host: /^[\w.-]{1,253}$/.exec(name)?.[0],
    protocols: protocolsIn(extensions.get(APPLICATION_PROTOCOLS) ?? Buffer.of()),
    newestVersion: offers(TLS_1_3) ? 'TLSv1.3' : 'TLSv1.2',
    fromSidecar: extensions.get(SUPPORTED_GROUPS)?.equals(SIDECAR_GROUP_IDS) ?? false,
  };
}

/** Takes a peer's first record, or as much as it sends before that proves to be none. */
export function takeFirstRecord(channel: Channel): Promise<Buffer> {
  return new Promise((resolve) => {
    let bytes = Buffer.of();
    const stop = (): void => {
      channel.pause().off('data', hear).off('end', stop).off('close', stop);
      resolve(bytes);
    };
    const hear = (chunk: Buffer): void => {
      bytes = Buffer.concat([bytes, chunk]);
      if (!isTls(bytes) || isWholeRecord(bytes)) stop();
    };
    if (channel.destroyed || channel.readableEnded) return stop();
    channel.on('data', hear).on('end', stop).on('close', stop).resume();
  });
}

export function isWholeRecord(bytes: Buffer): boolean {
  if (!isTls(bytes) || bytes.length < RECORD_HEADER_LENGTH) return false;
  return bytes.length >= RECORD_HEADER_LENGTH + bytes.readUInt16BE(3);
}

function extensionsOf(hello: Buffer): Map<number, Buffer> {
  // RFC 8446 §4.1.2: past the record and handshake headers, the version and the random bytes.
  let at = RECORD_HEADER_LENGTH + 4 + 2 + 32;
  const vector = (lengthSize: number): Buffer => {
    const start = at + lengthSize;
    at = start > hello.length ? start : start + hello.readUIntBE(at, lengthSize);
    return hello.subarray(start, at);
  };
  // The session id, the cipher suites and the compression methods, then the extensions' length.
  for (const lengthSize of [1, 2, 1]) vector(lengthSize);
  at += 2;
  const extensions = new Map<number, Buffer>();
  while (at + 4 <= hello.length) {
    const type = hello.readUInt16BE(at);
    at += 2;
    const content = vector(2);
    if (at <= hello.length) extensions.set(type, content);
  }
  return extensions;
}

function protocolsIn(list: Buffer): string[] {
  const names = [];
  for (let at = 2; at < list.length; at += 1 + list.readUInt8(at)) {
    names.push(list.toString('latin1', at + 1, at + 1 + list.readUInt8(at)));
  }
  // The rest are placeholders that no server chooses (RFC 8701).
  return names.filter((name) => /^[!-~]+$/.test(name));
}
