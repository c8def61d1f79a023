import { constants, type IncomingHttpHeaders, type OutgoingHttpHeaders } from 'node:http2';

export type HeaderField = [name: string, value: string];

/** One block of header or trailer fields. */
export class Http2Head {
  /** No body and no trailers follow. */
  readonly endsStream: boolean;

  constructor(
    /** As Node gives them, with the values of a repeated field joined. */
    private readonly merged: IncomingHttpHeaders,
    flags = 0,
    /** Names and values in turn, as they arrived. */
    private readonly raw = Object.entries(merged).flat().map(String),
  ) {
    this.endsStream = (flags & constants.NGHTTP2_FLAG_END_STREAM) !== 0;
  }

  static of(fields: HeaderField[], endsStream = false): Http2Head {
    const lowered = fields.map(([name, value]): HeaderField => [name.toLowerCase(), value]);
    const flags = endsStream ? constants.NGHTTP2_FLAG_END_STREAM : 0;
    return new Http2Head(Object.fromEntries(lowered), flags, lowered.flat());
  }

  readonly get = (name: string): string | undefined => this.merged[name]?.toString();

  /** In order, without pseudo-headers. */
  get fields(): HeaderField[] {
    const fields: HeaderField[] = [];
    for (let at = 0; at < this.raw.length; at += 2) {
      const name = this.raw[at] as string;
      if (name[0] !== ':') fields.push([name, this.raw[at + 1] as string]);
    }
    return fields;
  }

  /** A copy to send on. Repeated fields are apart again: joining breaks gRPC's binary metadata. */
  outgoing(): OutgoingHttpHeaders {
    const headers: OutgoingHttpHeaders = { ...this.merged };
    if (Object.keys(headers).length * 2 === this.raw.length) return headers;
    const values = new Map<string, string[]>();
    for (const [name, value] of this.fields) values.set(name, [...(values.get(name) ?? []), value]);
    for (const [name, all] of values) {
      // Of a field that may occur only once, Node keeps the first value and refuses to send more.
      if (all.length > 1 && headers[name] !== all[0]) headers[name] = all;
    }
    return headers;
  }
}
