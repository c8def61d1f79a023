import { execFileSync } from 'node:child_process';
import {
  appendFileSync,
  cpSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { arcade, arcadeAt } from '../support/arcade';
import { heckler, scratch } from '../support/heckler';
import { executionOf, kiosk } from '../support/kiosk';

const QUICK = { mode: 'local', faults: ['error'], idle: '0s', settle: '20ms' };

/** `ran` are the calls that were faulted in this very command, in their order. */
async function run(root, args = [], env = {}) {
  const { json, code, stderr } = await heckler(root, ['run', '--json', ...args], { env });
  const lines = stderr.split('\n');
  const ran = lines.filter((line) => line.startsWith('[')).map((line) => /POST \S+/.exec(line)[0]);
  return { ...json, code, ran, stderr, said: json.notices?.join('\n') };
}

const harmsOf = ({ questions }) => questions.map(({ harm }) => harm).sort();

describe('a suite with a baseline', () => {
  let app, first;
  /** Another checkout, with nothing of Heckler's but what CI would have cached. */
  const checkout = () => {
    const root = join(scratch(), 'checkout');
    cpSync(app.root, root, {
      recursive: true,
      filter: (path) => !/\.heckler\/(runs|cases)/.test(path),
    });
    rmSync(join(root, '.heckler/.gitignore'));
    execFileSync('git', ['init', '--quiet'], { cwd: root });
    return arcadeAt(root);
  };

  beforeAll(async () => {
    app = await arcade({ tests: 4, routes: 2, inFile: 2, config: QUICK });
    first = await run(app.root, [], { API_TOKEN: 'kq83hvn2zp91xw' });
  });
  const again = (root, args) => run(root, args, { API_TOKEN: 'kq83hvn2zp91xw' });

  test('runs no plan and no single test while nothing has changed', async () => {
    expect(first.ran.sort()).toEqual(['POST /charges', 'POST /letters']);
    const { root } = checkout();
    const second = await again(root);
    expect(second).toMatchObject({
      ...{ code: first.code, ran: [], questions: first.questions, tests: first.tests },
      baseline: { run: first.run, new: [], repaired: [] },
    });
    expect(second.stderr).toContain('Checking the baseline');
    expect(second.stderr).not.toContain('Healthy run');
    expect((await heckler(root, ['verify'])).code).toBe(0);
    expect((await heckler(root, ['show', second.questions[0].id])).stdout).toContain('POST');
  });

  test('finds a change in error handling alone, where that service takes part, and its repair', async () => {
    const { root, rewrite } = checkout();
    const report = join(root, 'summary.md');
    rewrite('shop', { hides: true });
    const broken = await again(root, ['--markdown', report]);
    expect(broken).toMatchObject({ ran: ['POST /charges'], pending: 0 });
    expect(broken.said).toMatch(/Changed since the baseline: shop\.\nReused 1 execution/);
    expect(harmsOf(broken)).toContain('silent-loss');
    expect(readFileSync(report, 'utf8')).toMatch(
      /^## .*\n\n### New since the baseline \(1\)\n\n- Silent loss/,
    );

    rewrite('shop');
    const mended = await again(root, ['--markdown', report]);
    expect(mended.questions).toEqual(first.questions);
    expect(readFileSync(report, 'utf8')).toMatch(/### Repaired \(1\)\n\n- Silent loss/);
  });

  test('--changed searches a changed route alone, until a full search has seen it', async () => {
    const { root, rewrite } = checkout();
    rewrite('desk', { insures: ['jam'] });
    appendFileSync(join(root, 'shop/index.js'), '// Edited.\n');
    for (let times = 0; times < 2; times++) {
      const narrow = await again(root, ['--changed']);
      expect(narrow.ran.sort()).toEqual(['POST /letters', 'POST /policies']);
      expect(narrow).toMatchObject({ code: 3, pending: 0, baseline: { run: first.run } });
      expect(narrow.bound.sentence).toContain('narrower than a full search');
      expect(harmsOf(narrow)).toContain('silent-loss');
      expect(narrow.baseline.repaired).toEqual([]);
    }
    const full = await again(root);
    expect(full.ran).toHaveLength(3);
    expect(full.ran.at(-1)).toBe('POST /charges');
  });

  test('learns a new test, and spares the tests of the other files', async () => {
    const { root, addTest } = checkout();
    addTest({ name: 'buys cod', at: 'shop', good: 'cod' });
    const wider = await again(root);
    expect(wider).toMatchObject({ ran: ['POST /charges'], pending: 0 });
    expect(wider.tests).toHaveLength(5);
    expect(wider.executions).toHaveLength(4);
  });

  test('holds no secret', () => {
    const folder = join(app.root, '.heckler/baseline');
    const files = readdirSync(folder, { recursive: true }).filter((name) => /\.json/.test(name));
    expect(files.length).toBeGreaterThan(2);
    for (const name of files)
      expect(readFileSync(join(folder, name), 'utf8')).not.toContain('kq83hvn2zp91xw');
  });
});

describe('a single test with a baseline', () => {
  const baselineOf = ({ root }) => {
    const folder = join(root, '.heckler/baseline');
    return join(folder, readdirSync(folder)[0]);
  };
  const search = ({ root }, args = [], env = {}) => run(root, ['--mode', 'local', ...args], env);

  test('runs every plan again after a change to the test, a variable or an option', async () => {
    const app = kiosk();
    app.configure({ services: ['bank'] });
    const plans = async (...rest) => (await search(app, ...rest)).ran.length;
    expect((await search(app, ['--changed'])).said).toContain('no baseline yet');
    expect(await plans()).toBe(0);
    expect(await plans(['--no-resume'])).toBe(1);
    appendFileSync(join(app.root, 'buy.sh'), '# Edited.\n');
    expect(await plans()).toBe(1);
    expect(await plans([], { RETRIES: '2' })).toBe(1);
    const other = await search(app, ['--hold-limit', '9s'], { RETRIES: '2' });
    expect(other).toMatchObject({ ran: ['POST /charges'] });
    expect(other.said).toContain('another test command or other options');
  });

  test('keeps one copy of the evidence that runs share, which outlasts each of them', async () => {
    const app = kiosk();
    app.configure({ services: ['bank'] });
    const [first, second] = [await search(app), await search(app)];
    const folderOf = ({ run }) => join(app.root, '.heckler/runs', run);
    const { id } = executionOf(second, 'bank error');
    const files = [folderOf(first), folderOf(second), baselineOf(app)].map(
      (folder) => statSync(join(folder, 'evidence', `${id}.json`)).ino,
    );
    expect(new Set(files).size).toBe(1);

    rmSync(folderOf(first), { recursive: true });
    await search(app, ['--no-resume']);
    expect((await heckler(app.root, ['verify', folderOf(second)])).code).toBe(0);
  });

  test('ignores a damaged baseline aloud, and replaces it', async () => {
    const app = kiosk();
    app.configure({ services: ['bank'] });
    await search(app);
    const journal = join(baselineOf(app), 'executions.jsonl');
    writeFileSync(journal, readFileSync(journal, 'utf8').replaceAll('502', '200'));
    const damaged = await search(app, ['--changed']);
    expect(damaged).toMatchObject({ code: 3, ran: ['POST /charges'] });
    expect(damaged.said).toContain(
      'is ignored, because it is damaged. So --changed searches everything',
    );
    expect((await search(app)).ran).toEqual([]);
  });

  test('the healthy run shows a change that no file of the project does', async () => {
    const app = kiosk();
    const steps = join(scratch(), 'steps.json');
    const program = join(app.root, 'kiosk.js');
    cpSync(join(app.root, 'steps.json'), steps);
    writeFileSync(program, readFileSync(program, 'utf8').replace("'steps.json'", `'${steps}'`));
    await search(app);
    writeFileSync(steps, JSON.stringify({ kiosk: [{ to: 'BANK', path: '/refunds' }] }));
    expect((await search(app)).ran).toEqual(['POST /refunds']);
  });

  test('--changed replays the retained cases, and says what it has left out', async () => {
    const app = kiosk();
    const { question } = executionOf(await search(app), 'phone error');
    await app.json('decide', [question, 'forbid', '--reason', 'A scripted answer']);
    appendFileSync(join(app.root, 'kiosk.js'), '// Edited.\n');
    const narrow = await search(app, ['--changed']);
    expect(narrow).toMatchObject({ code: 1, ran: ['POST /texts'], baseline: { repaired: [] } });
    expect(narrow.said).toContain('a call that is made as before is not faulted again');
  });
});

describe('the wait of --changed for late retries', () => {
  const config = { mode: 'local', faults: ['error'], idle: '0s', watchLimit: '7s' };
  const suite = { tests: 2, routes: 2, inFile: 1, config };

  test('is short only while the search cannot pass', async () => {
    const { root, rewrite } = await arcade(suite);
    await run(root);
    rewrite('desk', { insures: ['jam'] });
    const asking = await run(root, ['--changed']);
    expect(asking).toMatchObject({ code: 3, bound: { watchedMs: 4000 } });
    expect(asking.said).toContain('watched only 4 s for late retries');
    for (const harm of ['clean-failure', 'silent-loss'])
      await heckler(root, ['decide', '--harm', harm, 'allow', '--reason', 'A scripted answer']);
    expect(await run(root, ['--changed'])).toMatchObject({ code: 0, bound: { watchedMs: 7000 } });
  });

  test('is whole once the baseline has seen such a retry', async () => {
    const { root, rewrite } = await arcade(suite);
    rewrite('shop', { insures: ['tea'], retryMs: 3000 });
    await run(root);
    rewrite('desk', { insures: ['jam'] });
    expect(await run(root, ['--changed'])).toMatchObject({ code: 3, bound: { watchedMs: 7000 } });
  });
});
