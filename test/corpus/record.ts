// Makes the corpus's tapes, by running the built CLI on each app.
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { stringify } from 'yaml';
import { copyDemo } from '../support/demo';
import { heckler, repository, scratch } from '../support/heckler';
import { python } from '../support/requires';
import { inCorpus } from './entries';
import { packTape, TAPE } from './tape';

/** The story's repairs, in the tutorial's order. */
const DEMO_PATCHES = [
  '2-accept-lost-reply',
  '3-read-payment-status',
  '4-accept-missing-mail',
  '4-name-the-door',
  '5-retry-refused-text',
];

/** These faults show all the examples' bugs, and none of them makes anybody wait. */
const EXAMPLE_FLAGS = ['--faults', 'error,reply-lost,duplicate', '--start-timeout', '900s'];

const EXAMPLE_TESTS = {
  storefront: ['npm', 'test'],
  subscriptions: [python, '-m', 'pytest', '-p', 'no:cacheprovider'],
};

function store(kind: string, port: number) {
  const folder = scratch();
  // PostgreSQL runs as another user.
  chmodSync(folder, 0o755);
  return { command: ['sh', 'serve.sh', kind], port, env: { DATA: folder } };
}

function setUpSmallApp(name: string, mended: boolean) {
  const root = scratch();
  const source = inCorpus('apps', `${name}.cjs`);
  const app = createRequire(__filename)(source);
  symlinkSync(join(repository, 'node_modules'), join(root, 'node_modules'));
  cpSync(source, join(root, 'app.cjs'));
  cpSync(inCorpus('kit.cjs'), join(root, 'kit.cjs'));
  cpSync(join(repository, 'test/fixtures/ledger/serve.sh'), join(root, 'serve.sh'));
  writeFileSync(
    join(root, 'app.test.cjs'),
    "require('./kit.cjs').declareTests(require('./app.cjs'));",
  );

  const local = {
    ...(app.schema && { db: store('postgres', 5432) }),
    ...(app.redis && { redis: store('redis', 6379) }),
  };
  // A service may call the stores, and the services that the app lists before it.
  for (const service of Object.keys(app.services)) {
    const dependsOn = Object.keys(local);
    const addresses = dependsOn.map((other) => [`${other.toUpperCase()}_ADDRESS`, `\${${other}}`]);
    const env = { ...Object.fromEntries(addresses), ...(mended && { MENDED: '1' }) };
    local[service] = {
      command: ['node', 'kit.cjs', './app.cjs', service],
      port: 80,
      dependsOn,
      env,
    };
  }
  const config = { test: 'node --test app.test.cjs', local, observations: app.observations };
  writeFileSync(join(root, 'heckler.yaml'), stringify(config));
  return { root, flags: ['--mode', 'local', ...(app.flags ?? [])] };
}

function setUpDemo(_: string, mended: boolean) {
  const { folder, apply } = copyDemo();
  if (mended) DEMO_PATCHES.forEach(apply);
  return { root: folder, flags: ['--mode', 'local'] };
}

function setUpExample(name: string, mended: boolean) {
  const root = join(scratch(), name);
  cpSync(join(repository, 'examples', name), root, { recursive: true, verbatimSymlinks: true });
  execFileSync('./setup.sh', { cwd: root });
  if (mended) execFileSync('git', ['apply', 'mended.patch'], { cwd: root });
  return { root, flags: [...EXAMPLE_FLAGS, '--', ...EXAMPLE_TESTS[name]] };
}

/** An app has a tape for each of its files of labels: NAME.yaml, and perhaps NAME-mended.yaml. */
export const tapeNames = () =>
  readdirSync(inCorpus('labels'))
    .map((file) => basename(file, '.yaml'))
    .filter(isOwn);

const isOwn = (name: string) =>
  appOf(name) === 'demo' || needsDocker(name) || existsSync(inCorpus('apps', `${appOf(name)}.cjs`));

export const needsDocker = (name: string) => appOf(name) in EXAMPLE_TESTS;

const appOf = (name: string) => name.replace(/-mended$/, '');

/** `maxTime` stops the search early. */
export async function record(name: string, maxTime?: string) {
  const app = appOf(name);
  const setUp = app === 'demo' ? setUpDemo : needsDocker(name) ? setUpExample : setUpSmallApp;
  const { root, flags } = setUp(app, app !== name);
  const budget = maxTime ? ['--max-time', maxTime] : [];
  const raw = join(scratch(), 'raw');
  const { json, stderr } = await heckler(
    root,
    ['run', '--json', '--hold-limit', '6s', '--no-screen', ...budget, ...flags],
    {
      env: { HECKLER_TAPE: raw },
    },
  );
  if (!json || json.error) throw new Error(`${name} could not be recorded:\n${stderr}`);
  packTape(raw, root, inCorpus('tapes', name + TAPE));
  return json;
}
