// One request to a host outside the stack, in any version of HTTP.
import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { Readable } from 'node:stream';
import { GATHER_LIMIT } from '../../../wire/call';
import type { Fields, OutsideReply } from '../../../wire/outside';
import { apiCallOf } from '../../protocols/http/apis';
import { decode } from '../../recording/content-coding';
import type { Channel } from '../../transport/channel';
import type { Peer } from '../../transport/route';
import type { OutsideGate } from './gate';

/** The far side of a connection that leaves the stack. */
export interface Provider {
  gate: OutsideGate;
  peer: Peer;
  /** A channel to the real host. */
  dial(): Promise<Channel>;
}

/** A reply as it came from the real host. */
export type RealReply = Omit<OutsideReply, 'body'> & { body: Buffer };

export interface ProviderCall {
  authority?: string;
  method: string;
  target: string;
  headers: Fields;
  body: Readable;
  /** A body that takes longer than this is a stream. */
  patienceMs: number;
  /** Resolves if the caller leaves before it has its reply. */
  givenUp?: Promise<void>;
  /** For a body that is not text. */
  readBody?: (bytes: Buffer) => string;
  /** Relays to the real host and back. Resolves to the reply, if that came whole. */
  forward(body: Readable): Promise<RealReply | null>;
  answer(reply: RealReply): void;
  cut(): void;
}

/** These describe one transfer of a body, and not the reply. */
const TRANSFER_FIELDS = /^(connection|keep-alive|transfer-encoding|trailer|date)$/i;

export async function serveCall({ gate, peer }: Provider, call: ProviderCall): Promise<void> {
  const { method, target, headers } = call;
  const to = await calleeOf(gate, peer, call.authority);
  if (await gate.isAllowed(to)) return void (await call.forward(call.body));

  const bytes = await gather(call.body, call.patienceMs);
  if (call.body.destroyed && !bytes) return call.cut();
  if (!bytes) {
    const mayPass = await gate.mayPassUnrecorded(to, 'a request that streams, or is over 8 MB');
    return mayPass ? void (await call.forward(call.body)) : call.cut();
  }
  const body = call.readBody?.(bytes) ?? textOf(plain(bytes, headers) ?? bytes);
  const header = (name: string): string | undefined => valueOf(headers, name);
  const apiName = apiCallOf({ header, query: target.split('?')[1] ?? '', body })?.name;
  const ruling = await gate.rule({ to, method, target, apiName, headers, body }, call.givenUp);
  if (ruling.type === 'answer') {
    return call.answer({ ...ruling.reply, body: Buffer.from(ruling.reply.body, 'base64') });
  }
  if (ruling.type !== 'send') return call.cut();
  let real: RealReply | null = null;
  try {
    real = await call.forward(Readable.from(bytes.length > 0 ? [bytes] : []));
  } finally {
    ruling.keep(real && asRecorded(real));
  }
}

export function calleeOf(gate: OutsideGate, peer: Peer, authority?: string): Promise<string> {
  if (!authority) return gate.nameOf(peer);
  const host = authority.replace(/^.*@/, '').toLowerCase();
  return Promise.resolve(/:\d+$/.test(host) ? host : `${host}:${peer.port}`);
}

/** Watches a body go by. The result gives all of it, or null if it was too long to keep. */
export function copyOf(body: Readable): () => Buffer | null {
  const parts: Buffer[] = [];
  let size = 0;
  body.on('data', (chunk: Buffer) => {
    if ((size += chunk.length) <= GATHER_LIMIT) parts.push(chunk);
  });
  return () => (size <= GATHER_LIMIT ? Buffer.concat(parts) : null);
}

/** From Node's list of names and values in turn. */
export const fieldsOf = (raw: string[]): Fields =>
  raw.flatMap((name, at): Fields => (at % 2 === 0 ? [[name, raw[at + 1] ?? '']] : []));

/** All of a body. Null for one that is too long or too slow, which is then put back. */
function gather(body: Readable, patienceMs: number): Promise<Buffer | null> {
  if (body.destroyed) return Promise.resolve(null);
  return new Promise((resolve) => {
    const parts: Buffer[] = [];
    let size = 0;
    const stop = (isWhole: boolean): void => {
      clearTimeout(limit);
      body.pause().off('data', take).off('end', ended).off('close', giveUp);
      if (!isWhole && size > 0) body.unshift(Buffer.concat(parts));
      resolve(isWhole ? Buffer.concat(parts) : null);
    };
    const take = (chunk: Buffer): void => {
      parts.push(chunk);
      if ((size += chunk.length) > GATHER_LIMIT) giveUp();
    };
    const ended = (): void => stop(true);
    const giveUp = (): void => stop(false);
    const limit = setTimeout(giveUp, patienceMs);
    body.on('data', take).on('end', ended).on('close', giveUp);
  });
}

function asRecorded({ status, headers, body, trailers }: RealReply): OutsideReply {
  const decoded = plain(body, headers);
  const isKept = ([name]: Fields[number]): boolean =>
    !TRANSFER_FIELDS.test(name) &&
    !(decoded && /^content-encoding$/i.test(name)) &&
    // The reply to a HEAD gives the length of a body that it has not got.
    !(body.length > 0 && /^content-length$/i.test(name));
  const content = (decoded ?? body).toString('base64');
  return { status, headers: headers.filter(isKept), body: content, trailers };
}

function plain(body: Buffer, headers: Fields): Buffer | null {
  const decoded = decode(body, valueOf(headers, 'content-encoding') ?? 'identity', GATHER_LIMIT);
  return decoded && !decoded.truncated ? decoded.bytes : null;
}

const valueOf = (headers: Fields, name: string): string | undefined =>
  headers.find(([written]) => written.toLowerCase() === name)?.[1];

const textOf = (bytes: Buffer): string =>
  isUtf8(bytes) ? bytes.toString() : createHash('sha256').update(bytes).digest('hex');
