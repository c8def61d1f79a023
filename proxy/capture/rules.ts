/** Above Linux's range of ephemeral ports and of IANA's assigned ones, so no app has it by chance. */
export const LISTENER_PORT = 61873;

export const QUEUE_NUMBER = 18499;

/** Packet marks. Unlike a user id, a mark is nothing that the app shares by accident. */
export const MARKS = {
  own: 0x48430000,
  refused: 0x48430001,
  unreachable: 0x48430002,
  /** This and the ones above it each stand for one caller's address. */
  firstCaller: 0x48430010,
} as const;

export type Family = 4 | 6;

/** One of Heckler's chains, which the built-in chain `hook` of that table jumps to. */
export interface Chain {
  table: 'nat' | 'mangle' | 'filter';
  hook: 'PREROUTING' | 'INPUT' | 'OUTPUT' | 'POSTROUTING';
  rules: string[];
}

const UNMARKED = `-p tcp -m mark ! --mark ${MARKS.own}/0xffff0000`;
const ARRIVING = `${UNMARKED} ! -i lo -m addrtype --dst-type LOCAL`;
// Docker's resolver forwards queries from inside the container's namespace, by TCP when they are long.
const LEAVING = `${UNMARKED} ! -o lo -m tcp ! --dport 53`;
const REDIRECT = `-j REDIRECT --to-ports ${LISTENER_PORT}`;

/** A link-local address means nothing without its interface, which a redirection loses. */
function routable(family: Family, match: string): string {
  return family === 6 ? `${match} ! -d fe80::/10` : match;
}

/**
 * Sends TCP in both directions to the listener. At `portsFromInside`, the engine's own forwarder
 * dials the container's address from within. That address is kept, so that it counts as arriving.
 */
export function redirection(family: Family, portsFromInside: number[]): Chain[] {
  const loopback = family === 6 ? '::1' : '127.0.0.0/8';
  const forwarded = portsFromInside.map(
    (port) =>
      `${UNMARKED} -o lo ! -d ${loopback} -m tcp --dport ${port} -j DNAT --to-destination :${LISTENER_PORT}`,
  );
  const leaving = `${routable(family, LEAVING)} ${REDIRECT}`;
  return [
    { table: 'nat', hook: 'PREROUTING', rules: [`${routable(family, ARRIVING)} ${REDIRECT}`] },
    { table: 'nat', hook: 'OUTPUT', rules: [leaving, ...forwarded] },
    { table: 'nat', hook: 'POSTROUTING', rules: [] },
  ];
}

/**
 * Holds each SYN before it is redirected, and answers those that come back marked. While no process
 * reads the queue, SYNs are dropped and sent again, so a restart delays connections but fails none.
 */
export function synHolding(family: Family): Chain[] {
  const unreachable = family === 6 ? 'icmp6-addr-unreachable' : 'icmp-host-unreachable';
  const rejections = [
    `-p tcp -m mark --mark ${MARKS.refused} -j REJECT --reject-with tcp-reset`,
    `-p tcp -m mark --mark ${MARKS.unreachable} -j REJECT --reject-with ${unreachable}`,
  ];
  const queue = `-m tcp --syn -j NFQUEUE --queue-num ${QUEUE_NUMBER}`;
  return [
    { table: 'filter', hook: 'INPUT', rules: rejections },
    { table: 'filter', hook: 'OUTPUT', rules: rejections },
    { table: 'mangle', hook: 'PREROUTING', rules: [`${routable(family, ARRIVING)} ${queue}`] },
    { table: 'mangle', hook: 'OUTPUT', rules: [`${routable(family, LEAVING)} ${queue}`] },
  ];
}

/** Without a queue: redirects an arriving connection only if the service listens on its port. */
export function listeningOnly(family: Family): Chain[] {
  const rule = `${routable(family, ARRIVING)} -m socket --nowildcard ${REDIRECT}`;
  return [{ table: 'nat', hook: 'PREROUTING', rules: [rule] }];
}

/** Makes the sidecar's connections with this mark seem to come from `address`. */
export function callerSource(mark: number, address: string): Chain {
  const rule = `-m mark --mark ${mark} -j SNAT --to-source ${address}`;
  return { table: 'nat', hook: 'POSTROUTING', rules: [rule] };
}
