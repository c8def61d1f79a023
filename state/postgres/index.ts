import { inUrls, inVariables } from '../credentials';
import type { StoreKind } from '../store';

const SCHEME = /^postgres/;

/** An SSLRequest is answered with one letter, before any login. */
const SSL_REQUEST = Buffer.from('0000000804d2162f', 'hex');

export const postgres: StoreKind = {
  protocol: 'postgres',
  hasSchema: true,
  port: 5432,
  scheme: SCHEME,
  program: /^(postgres|postmaster):?$/,
  probe: SSL_REQUEST,
  recognises: (answer) => /^[SN]$/.test(answer.toString('latin1')),
  credentials: (sources) => {
    const { env } = sources;
    const password = env.POSTGRES_PASSWORD ?? env.POSTGRESQL_PASSWORD;
    return [
      { user: env.POSTGRES_USER ?? 'postgres', password, database: env.POSTGRES_DB },
      { user: 'postgres', password: env.POSTGRESQL_POSTGRES_PASSWORD ?? password },
      ...inUrls(sources, SCHEME),
      ...inVariables(sources, /^PG$|POSTGRES|DB_|DATABASE_|DATASOURCE_/),
    ];
  },
  open: async (address, credentials) =>
    (await import('./server')).PostgresServer.open(address, credentials),
};
