import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** See `Status.sockets`. The tables cover the whole network namespace, and so the service too. */
export function socketTables(): string {
  const tables = ['tcp', 'tcp6'].map((name) =>
    orEmpty(() => readFileSync(`/proc/net/${name}`, 'utf8')),
  );
  const own = readdirSync('/proc/self/fd').map((fd) =>
    orEmpty(() => readlinkSync(`/proc/self/fd/${fd}`)),
  );
  return [...tables, ...own].join('\n');
}

/** A kernel may lack IPv6, and a descriptor may have closed since it was listed. */
function orEmpty(read: () => string): string {
  try {
    return read();
  } catch {
    return '';
  }
}
