import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../../local/ports';
import { repository, scratch } from '../../support/heckler';

/** Debian keeps the server's programs off PATH. */
export function postgresProgram(name) {
  const root = '/usr/lib/postgresql';
  return existsSync(root) ? join(root, readdirSync(root).sort().at(-1), 'bin', name) : name;
}

async function start(program, args, ready, options = {}, signal = 'SIGINT') {
  const child = spawn(program, args.map(String), options);
  const exited = once(child, 'exit');
  let log = '';
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on('data', (text) => ready.test((log = log.slice(-2000) + text)) && resolve());
    }
    exited.then(() => reject(new Error(`${program} exited: ${log}`)), reject);
  });
  return () => child.kill(signal) && exited;
}

/** With a certificate, it speaks only TLS. */
export async function startRedis(tls = undefined) {
  const port = await freePort();
  const args = ['--port', tls ? 0 : port, '--bind', '127.0.0.1', '--save', ''];
  if (tls) {
    args.push('--tls-port', port, '--tls-auth-clients', 'no');
    args.push('--tls-cert-file', tls.certFile, '--tls-key-file', tls.keyFile);
  }
  return { port, stop: await start('redis-server', args, /Ready to accept/, { cwd: scratch() }) };
}

/** The embedded PostgreSQL that an app can use where there is no Docker. */
export async function startPglite() {
  const port = await freePort();
  const source = `
    const db = new (require('@electric-sql/pglite').PGlite)();
    const { PGLiteSocketServer } = require('@electric-sql/pglite-socket');
    const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: ${port}, maxConnections: 20 });
    db.waitReady.then(() => server.start()).then(() => console.log('Listening'));`;
  return {
    port,
    stop: await start(process.execPath, ['-e', source], /Listening/, { cwd: repository }),
  };
}

/** A new cluster whose user `postgres` has this password, checked by SCRAM. */
export async function startPostgres(password) {
  const cwd = scratch();
  const port = await freePort();
  // The server refuses to run as root.
  const options = { cwd, ...(process.getuid() === 0 && { uid: 65534, gid: 65534 }) };
  chmodSync(cwd, 0o777);
  const run = (script, ...args) =>
    execFileSync('sh', ['-c', script, ...args], { ...options, stdio: 'pipe' });
  run(
    'echo "$1" > password && "$0" -N -D data -U postgres -A scram-sha-256 --pwfile password --no-locale -E UTF8',
    postgresProgram('initdb'),
    password,
  );
  run(
    'cd data && openssl req -x509 -nodes -subj /CN=test -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout server.key -out server.crt',
  );
  const args = ['-D', 'data', '-p', port, '-h', '127.0.0.1', '-k', '', '-F', '-l'];
  const stop = await start(postgresProgram('postgres'), args, /ready to accept/, options);
  return { port, stop, certFile: join(cwd, 'data', 'server.crt') };
}

/** Debian's MariaDB, with the database, user and password that the MySQL container has. */
export async function startMariadb(moreSql = '') {
  const cwd = scratch();
  const port = await freePort();
  const login = { user: 'app', password: 'app-password', database: 'app' };
  // A server that starts deletes the temporary tables in its tmpdir, whoever made them.
  const common = [
    '--no-defaults',
    `--datadir=${cwd}/data`,
    `--tmpdir=${cwd}`,
    '--innodb-log-file-size=8M',
  ];
  execFileSync('mariadb-install-db', [...common, '--skip-test-db'], { stdio: 'pipe' });
  writeFileSync(
    join(cwd, 'init.sql'),
    `CREATE DATABASE app;
    CREATE USER app@'127.0.0.1' IDENTIFIED BY 'app-password';
    GRANT ALL ON app.* TO app@'127.0.0.1';\n${moreSql}\n`,
  );
  const args = [
    ...common,
    ...[`--user=${userInfo().username}`, `--port=${port}`, '--bind-address=127.0.0.1'],
    ...[`--socket=${cwd}/socket`, `--init-file=${cwd}/init.sql`, '--skip-name-resolve'],
    '--max-allowed-packet=64M',
  ];
  const stop = await start('/usr/sbin/mariadbd', args, /ready for connections/, {}, 'SIGKILL');
  return { port, ...login, stop };
}
