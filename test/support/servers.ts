// Real servers in containers. Start one for a whole suite, inside `describeWith(['docker'], …)`.
import { GenericContainer, Wait } from 'testcontainers';

const [user, password, database] = ['app', 'app-password', 'app'];

/** `ready` is what the server logs once it accepts clients, and not while it is being seeded. */
const SERVERS = {
  postgres: {
    image: 'postgres:15',
    port: 5432,
    env: { POSTGRES_USER: user, POSTGRES_PASSWORD: password, POSTGRES_DB: database },
    ready: /listening on IPv4 address "0\.0\.0\.0"/,
    // It listens a moment before it is ready.
    check: 'pg_isready -h 127.0.0.1',
    login: { user, password, database },
    url: (address) => `postgres://${user}:${password}@${address}/${database}`,
  },
  mysql: {
    image: 'mysql:8',
    port: 3306,
    env: {
      MYSQL_ROOT_PASSWORD: password,
      MYSQL_USER: user,
      MYSQL_PASSWORD: password,
      MYSQL_DATABASE: database,
    },
    // A server that looks up each client's name, where nothing answers, greets it seconds late.
    files: [{ target: '/etc/mysql/my.cnf', content: '[mysqld]\nskip-name-resolve\n' }],
    ready: /ready for connections.* port: 3306\b/,
    login: { user, password, database },
    url: (address) => `mysql://${user}:${password}@${address}/${database}`,
  },
  mongo: {
    image: 'mongo:8',
    port: 27017,
    ready: /Waiting for connections/,
    login: { database },
    url: (address) => `mongodb://${address}/${database}?directConnection=true`,
  },
  redis: {
    image: 'redis:7',
    port: 6379,
    ready: /Ready to accept connections/,
    url: (address) => `redis://${address}`,
  },
  rabbitmq: {
    image: 'rabbitmq:4',
    port: 5672,
    ready: /Server startup complete/,
    login: { user: 'guest', password: 'guest' },
    url: (address) => `amqp://guest:guest@${address}`,
  },
};

/** For the `beforeAll` that starts one. */
export const SERVER_START_LIMIT_MS = 240_000;

/**
 * Starts `postgres`, `mysql`, `mongo`, `redis` or `rabbitmq` on a free port. `urlAt` gives the URL
 * for another port, such as a sidecar's. MySQL's root has the same password as its user.
 */
export async function startServer(kind, { env = {}, command = undefined } = {}) {
  const server = SERVERS[kind];
  const waits = [Wait.forLogMessage(server.ready)];
  if (server.check) waits.push(Wait.forSuccessfulCommand(server.check));
  const definition = new GenericContainer(server.image)
    .withExposedPorts(server.port)
    .withEnvironment({ ...server.env, ...env })
    .withCopyContentToContainer(server.files ?? [])
    .withWaitStrategy(Wait.forAll(waits))
    .withStartupTimeout(SERVER_START_LIMIT_MS);
  if (command) definition.withCommand(command);

  const container = await definition.start();
  const host = '127.0.0.1';
  const port = container.getMappedPort(server.port);
  const urlAt = (otherPort) => server.url(`${host}:${otherPort}`);
  return {
    host,
    port,
    ...server.login,
    url: urlAt(port),
    urlAt,
    container,
    stop: () => container.stop(),
  };
}
