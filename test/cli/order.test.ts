import { chmodSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { copyProject, heckler, repository, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

const LIMIT_MS = 300_000;
const QUICK = ['--idle', '0s', '--no-tls'];

function store(name) {
  const data = scratch();
  chmodSync(data, 0o777);
  const serve = join(repository, 'test/fixtures/ledger/serve.sh');
  const command =
    name === 'mongodb'
      ? 'exec mongod --dbpath "$(mktemp -d -p "$DATA")" --port "$PORT" --bind_ip 127.0.0.1 --nounixsocket'
      : ['sh', serve, name === 'mysql' ? 'mariadb' : name];
  return { command, port: 1234, env: { DATA: data } };
}

function project(fixture, local) {
  const root = copyProject(`test/fixtures/${fixture}`);
  writeFileSync(join(root, 'heckler.yaml'), JSON.stringify({ mode: 'local', local }));
  return root;
}

function club(name, program = 'server.js') {
  const env = { STORE: name, ADDRESS: '${db}' };
  const app = { command: ['node', program], port: 80, dependsOn: ['db'], env };
  return project('club', { db: store(name), club: app });
}

/** What came of each plan, by its request and its kind. */
function endings({ executions }) {
  const entries = executions
    .slice(1)
    .map(({ faults: [{ request, kind }], harm, verdict }) => [
      `${request} ${kind}`,
      harm ?? verdict,
    ]);
  return entries.map((entry) => entry.join(': ').replace('POST /', '')).sort();
}

describeWith(['psql', '/usr/sbin/mariadbd', 'mongod', 'redis-server'], 'a race', () => {
  const ROUTES = ['gift', 'unique-gift', 'points', 'locked-points', 'atomic-points'];

  test.each(['postgres', 'mysql', 'mongodb', 'redis'])(
    'on %s is found where nothing guards against it, and only there',
    async (name) => {
      const flags = [...QUICK, '--settle', '30ms', '--faults', 'race'];
      const args = ['run', '--json', ...flags, '--', 'node', 'visit.js', ...ROUTES];
      const { json } = await heckler(club(name), args);
      expect(json.error).toBeUndefined();
      expect(endings(json)).toEqual([
        'atomic-points race: recovered',
        `gift race: ${name === 'redis' ? 'race' : 'doubled'}`,
        'locked-points race: recovered',
        'points race: race',
        'unique-gift race: recovered',
      ]);
      expect(json.questions).toHaveLength(2);
    },
    LIMIT_MS,
  );
});

describeWith(['psql'], 'a race with another customer', () => {
  test.each([
    ['seats', 'in the same test', ['node', 'seats.spec.js'], 1],
    ['seats', 'in another test', ['node', '--test', 'seats.spec.js'], 1],
    ['locked-seats', 'in the same test', ['node', 'seats.spec.js'], 0],
  ])(
    'for the last of the %s, who signs in %s',
    async (ROUTE, where, command, questions) => {
      const flags = [...QUICK, '--settle', '30ms', '--faults', 'race'];
      const args = ['run', '--json', ...flags, '--', ...command];
      const env = { ROUTE, ...(where === 'in the same test' && { TOGETHER: '1' }) };
      const { json } = await heckler(club('postgres', 'theatre.js'), args, { env });
      expect(json.error).toBeUndefined();
      expect(json.questions.map(({ harm }) => harm)).toEqual(Array(questions).fill('doubled'));
      expect(json.status).toBe(questions ? 'needs-decision' : 'passed');
    },
    LIMIT_MS,
  );
});

describeWith(['psql', 'redis-server'], 'work that overtakes a call', () => {
  test(
    'does harm where the app relies on the usual order',
    async () => {
      const env = { DB: '${db}', QUEUE: '${queue}' };
      const role = (name, more) => ({ command: ['node', 'app.js', name], ...more });
      const root = project('courier', {
        db: store('postgres'),
        queue: { ...store('redis'), port: 6379 },
        shop: role('shop', {
          port: 80,
          dependsOn: ['db', 'queue'],
          env: { ...env, CARRIER: '${carrier}' },
        }),
        worker: role('worker', { dependsOn: ['shop'], env }),
        carrier: role('carrier', { port: 80, env: { SHOP: '${shop}' } }),
      });
      const flags = [...QUICK, '--watch-limit', '1s', '--faults', 'overtaken'];
      const args = ['run', '--json', ...flags, '--', 'node', '--test', 'parcels.spec.js'];
      const { json } = await heckler(root, args);
      expect(endings(json)).toEqual([
        'callbacks overtaken: recovered',
        'callbacks overtaken: wrong-reply',
        'callbacks overtaken:repeat: wrong-reply',
        'job overtaken: wrong-reply',
      ]);
    },
    LIMIT_MS,
  );
});
