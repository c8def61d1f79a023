import { inUrls, inVariables } from '../credentials';
import type { StoreKind } from '../store';

const SCHEME = /^(mysql|mariadb)/;

const PROTOCOL_VERSION = 10;

export const mysql: StoreKind = {
  protocol: 'mysql',
  hasSchema: true,
  port: 3306,
  scheme: SCHEME,
  program: /^(mysqld|mariadbd)$/,
  // COM_QUIT. The server speaks first, but on its other port, the X protocol's, it may not.
  probe: Buffer.from('0100000001', 'hex'),
  recognises: (answer) =>
    answer[3] === 0 &&
    answer[4] === PROTOCOL_VERSION &&
    /^\d+\.\d+/.test(answer.toString('latin1', 5, 16)),
  credentials: (sources) => {
    const { env } = sources;
    return [
      { user: 'root', password: env.MARIADB_ROOT_PASSWORD ?? env.MYSQL_ROOT_PASSWORD },
      ...inVariables({ ...sources, clientEnvs: [env] }, /^(MYSQL|MARIADB)_$/),
      ...inUrls(sources, SCHEME),
      ...inVariables(sources, /MYSQL|MARIADB|DB_|DATABASE_|DATASOURCE_/),
    ];
  },
  open: async (address, credentials) =>
    (await import('./server')).MysqlServer.open(address, credentials),
};
