// Heckler as a user gets it. $HECKLER_TEST_INSTALLS names installs that were made beforehand.
import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { isBuiltin } from 'node:module';
import { delimiter, dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { dependencies } from '../../package.json';
import { booth, ONE_PLAN, verdictsOf } from '../support/booth';
import { leftovers, uniqueName } from '../support/compose';
import { missedBugs } from '../support/examples';
import { heckler, repository, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

const OWN_NODE = `Node ${process.versions.node}`;
const NODES = {
  [OWN_NODE]: process.execPath,
  'Node 24': process.env.HECKLER_TEST_NODE24 ?? '$HECKLER_TEST_NODE24',
};
const SOURCES = ['tarball', 'git'];

const USAGE = `
import { fetch, headers } from 'heckler';
import { firedFaults } from 'heckler/client';
export const reply: Promise<Response> = fetch('http://shop', { headers: headers() });
// @ts-expect-error: the types are real ones, and not \`any\`
export const fired: string = firedFaults();
`;

async function output(cwd, [program, ...args], node = process.execPath) {
  const env = { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH };
  return (await promisify(execFile)(program, args, { cwd, env })).stdout;
}

describeWith(['docker', 'curl', 'git', NODES['Node 24']], 'the package', () => {
  const installs = process.env.HECKLER_TEST_INSTALLS ?? scratch();
  const modules = join(installs, 'tarball/node_modules');

  beforeAll(async () => {
    if (!existsSync(modules))
      await output(repository, ['node', 'test/support/install.mjs', installs]);
  }, 480_000);

  test.each(SOURCES)('from %s holds bundles, licences and types, and no source', (source) => {
    const root = join(installs, source, 'node_modules/heckler');
    const files = readdirSync(root, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => relative(root, join(parentPath, name)))
      .filter((path) => !path.startsWith('node_modules/'));
    const adapter = ['client', 'index'].flatMap((name) =>
      ['cjs', 'mjs', 'd.cts', 'd.mts'].map((ending) => `dist/adapter/${name}.${ending}`),
    );
    expect(files.sort()).toEqual(
      [
        ...['LICENSE', 'README.md', 'heckler.schema.json', 'package.json', ...adapter],
        ...['dist/heckler.cjs', 'dist/page.css', 'dist/page.js', 'dist/page.js.LICENSES.txt'],
        ...['dist/hooks/heckler_pytest.py', 'dist/hooks/mocha.cjs', 'dist/hooks/node-test.cjs'],
        ...['dist/files.cjs', 'dist/sidecar.cjs', 'dist/sidecar.cjs.LICENSES.txt'],
      ].sort(),
    );
  });

  test('depends on what its CLI loads, and on little else', () => {
    const bundle = readFileSync(join(modules, 'heckler/dist/heckler.cjs'), 'utf8');
    const loaded = [...bundle.matchAll(/\b(?:require|import)\("((?:@[^/"]+\/)?[^/"]+)/g)]
      .map(([, name]) => name)
      .filter((name) => !isBuiltin(name));
    // koffi's binaries go into the image. The other is Fastify's, held back for Node 20.
    const needed = new Set([...loaded, 'koffi', 'light-my-request']);
    expect(Object.keys(dependencies).sort()).toEqual([...needed].sort());
    expect(existsSync(join(modules, 'esbuild'))).toBe(false);
  });

  test('has types and code for both `import` and `require`', async () => {
    const root = dirname(modules);
    for (const file of ['use.mts', 'use.cts']) writeFileSync(join(root, file), USAGE);
    const tsc = join(repository, 'node_modules/typescript/bin/tsc');
    const options = ['--module', 'node16', '--strict', '--noEmit', '--skipDefaultLibCheck'];
    expect(await output(root, ['node', tsc, ...options, 'use.mts', 'use.cts'])).toBe('');

    const script = `for (const name of ['heckler', 'heckler/client'])
      import(name).then((imported) => console.log(Object.keys(imported) + ' ' + Object.keys(require(name))))`;
    const lines = (await output(root, ['node', '-e', script])).trim().split('\n').sort();
    expect(lines).toEqual([
      'fetch,headers fetch,headers',
      expect.stringMatching(/^(fired\S+) \1$/),
    ]);
  });

  test.each([
    ['tarball', OWN_NODE],
    ['git', 'Node 24'],
  ])(
    "from %s on %s, finds an ordinary app's five bugs, with no config",
    async (source, name) => {
      // The `examples` benchmark runs the whole suite under every fault.
      const calls = ['insert orders', 'update *', '*fulfil', 'POST /refunds'];
      const flags = ['--faults', 'error', ...calls.flatMap((call) => ['--operation', call])];
      const { json } = await heckler(
        join(installs, 'storefront'),
        ['run', '--json', '--no-resume', ...flags, '--', 'npm', 'test', '--', '--grep', 'refunds'],
        {
          node: NODES[name],
          cli: join(installs, source, 'node_modules/heckler/dist/heckler.cjs'),
          // Playwright refuses to run beneath Jest.
          env: { JEST_WORKER_ID: undefined },
        },
      );
      expect(json.error).toBeUndefined();
      expect(missedBugs('storefront', json)).toEqual([]);
    },
    600_000,
  );

  describe.each(SOURCES)('installed from %s', (source) => {
    test.each(Object.keys(NODES))('explores a Compose app on %s', async (name) => {
      const [root, node] = [booth(join(installs, source, uniqueName('booth'))), NODES[name]];
      expect(`Node ${(await output(root, ['node', '-v'], node)).slice(1)}`).toContain(name);
      const run = [
        '../node_modules/.bin/heckler',
        'run',
        '--json',
        '--mode',
        'compose',
        ...ONE_PLAN,
      ];
      const result = JSON.parse(await output(root, run, node));
      expect(verdictsOf(result)).toEqual({ 'error GET /price': 'recovered' });
      expect(await leftovers(root)).toEqual([]);
    });
  });
});
