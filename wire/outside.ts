// What sidecars and the controller say to each other about traffic that leaves the stack.
import type { Message } from './call';

export type Fields = [name: string, value: string][];

/** Whole and before redaction. It lives in memory and on the bus, and is never stored. */
export interface OutsideRequest {
  /** `host:port`. */
  to: string;
  method: string;
  /** The path and the query. */
  target: string;
  /** What its API calls it, where the path says too little. */
  apiName?: string;
  headers: Fields;
  /** Decoded. An RPC's messages are JSON, and any other binary body is a digest. */
  body: string;
}

/** Never stored either. */
export interface OutsideReply {
  status: number;
  headers: Fields;
  /** Base64, with any `Content-Encoding` undone. */
  body: string;
  trailers: Fields;
}

export type OutsideQuestion =
  /** Which hosts may have real calls? */
  | { type: 'terms' }
  /** Is this address the stack's own after all? If so, the verdict is to send. */
  | { type: 'own'; address: string }
  /** `execution` is absent between executions. */
  | { type: 'request'; request: OutsideRequest; execution?: string; faulted: boolean }
  /** Traffic that no recording could stand for. `what` completes "to HOST, ...". */
  | { type: 'unrecordable'; to: string; what: string };

export type OutsideVerdict =
  | { type: 'terms'; allowed: string[] }
  | { type: 'send' }
  | { type: 'answer'; reply: OutsideReply }
  | { type: 'refuse' };

/** From a sidecar. A request that was sent is followed by its reply, or by null if none came whole. */
export type OutsideMessage = { ticket: string; service: string } & (
  | OutsideQuestion
  | { type: 'reply'; reply: OutsideReply | null }
  /** The caller of that request has left without its reply. */
  | { type: 'given-up' }
);

/** Set on each reply that comes from a recording. */
export const RECORDED_HEADER = 'heckler-recorded';

/** The reply to a mail that was meant for a server outside the stack. */
export const MAIL_KEPT = '250 2.0.0 Accepted by Heckler, and not sent on';

/** Whether Heckler gave this reply in place of a host outside the stack, which never got the call. */
export const isStoodIn = ({ headers, body }: Message): boolean =>
  headers.some(([name]) => name === RECORDED_HEADER) || body.includes(MAIL_KEPT);

/** An entry of `allowOutside`, or a callee. People paste URLs, so a scheme and a path are ignored. */
export function hostAndPort(text: string): { host: string; port?: number } {
  const bare = text
    .trim()
    .toLowerCase()
    .replace(/^[\w+.-]+:\/\/([^/]*@)?|\/.*$/g, '');
  const [, host = bare, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(bare) ?? [];
  return { host: host.replace(/^\[|\]$|\.$/g, ''), port: port ? Number(port) : undefined };
}

/** Whether `allowOutside` names a callee: by `host`, `host:port` or `*.domain`. */
export function isAllowed(allowed: string[], to: string): boolean {
  const callee = hostAndPort(to);
  return allowed.map(hostAndPort).some(({ host, port = callee.port }) => {
    const fits = host.startsWith('*.') ? callee.host.endsWith(host.slice(1)) : host === callee.host;
    return fits && port === callee.port;
  });
}

/** For a connection that names no host: whether one of those that are allowed is at its address. */
export async function allowsAddress(
  allowed: string[],
  address: string,
  port: number | undefined,
  lookup: (host: string, options: { all: true }) => Promise<{ address: string }[]>,
): Promise<boolean> {
  const entries = allowed.map(hostAndPort).filter((entry) => (entry.port ?? port) === port);
  const found = await Promise.all(
    entries.map(({ host }) => lookup(host, { all: true }).catch(() => [])),
  );
  return found.flat().some((each) => each.address === address);
}
