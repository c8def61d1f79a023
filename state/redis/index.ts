import { inUrls, inVariables } from '../credentials';
import type { StoreKind } from '../store';

const SCHEME = /^(redis|valkey)$/;

export const redis: StoreKind = {
  protocol: 'redis',
  port: 6379,
  scheme: SCHEME,
  program: /^(redis-server|valkey-server|keydb-server)/,
  probe: Buffer.from('*2\r\n$4\r\nECHO\r\n$7\r\nheckler\r\n'),
  recognises: (answer) => /^(\$7\r\nheckler|-NOAUTH|-NOPERM|-LOADING)/.test(answer.toString()),
  credentials: (sources) => {
    const { env, command } = sources;
    const line = [...command, env.REDIS_ARGS].join(' ');
    const [, , required] = /--requirepass\s+(["']?)(\S+)\1/.exec(line) ?? [];
    return [
      {},
      { password: required },
      { password: env.REDIS_PASSWORD ?? env.VALKEY_PASSWORD },
      ...inUrls(sources, SCHEME),
      ...inVariables(sources, /REDIS|VALKEY/),
    ];
  },
  open: async (address, credentials) =>
    (await import('./server')).RedisServer.open(address, credentials),
};
