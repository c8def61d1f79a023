/** RFC 8446 §5.1: a handshake record, then major version 3. */
export function isTls(opening: Buffer): boolean {
  return opening[0] === 0x16 && (opening[1] ?? 3) === 3;
}

/** The host that a TLS ClientHello names, if that much of it has arrived. RFC 6066 §3. */
export function serverName(hello: Buffer): string | undefined {
  // RFC 8446 §4.1.2: past the record and handshake headers, the version and the random bytes.
  let at = 5 + 4 + 2 + 32;
  const vector = (lengthSize: number): Buffer => {
    const start = at + lengthSize;
    at = start > hello.length ? start : start + hello.readUIntBE(at, lengthSize);
    return hello.subarray(start, at);
  };
  // The session id, the cipher suites and the compression methods, then the extensions' length.
  for (const lengthSize of [1, 2, 1]) vector(lengthSize);
  at += 2;
  while (at + 4 <= hello.length) {
    const type = hello.readUInt16BE(at);
    at += 2;
    const name = vector(2).toString('latin1', 5);
    if (type === 0 && at <= hello.length) return /^[\w.-]{1,253}$/.exec(name.toLowerCase())?.[0];
  }
  return undefined;
}
