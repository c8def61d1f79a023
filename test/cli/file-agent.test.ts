import { spawn } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { AgentLink } from '../../state';
import { repository, scratch } from '../support/heckler';
import { describeWith, python } from '../support/requires';

const children = [];
afterEach(() => children.splice(0).forEach((child) => child.stdin.end()));

/** A real agent on a folder, after its snapshot. */
async function follow(root, { node = process.execPath, shared = undefined } = {}) {
  const child = spawn(node, ['--no-warnings', join(repository, 'dist/files.cjs')]);
  children.push(child);
  const roots = [{ path: root, shownAs: '', skipped: [] }];
  const link = new AgentLink(
    async () => ({ roots, shared, input: child.stdin, output: child.stdout, stop: async () => {} }),
    { restores: true, allowed: [] },
  );
  await link.start();
  for (const part of ['databases', 'files']) await link.call('snapshot', part);
  return { link, diff: async (part = 'files') => (await link.call('diff', part)).rows };
}

function write(root, path, content) {
  fs.mkdirSync(dirname(join(root, path)), { recursive: true });
  fs.writeFileSync(join(root, path), content);
}

function listing(folder) {
  return Object.fromEntries(
    fs.readdirSync(folder).map((name) => {
      const path = join(folder, name);
      const stats = fs.lstatSync(path);
      if (stats.isSymbolicLink()) return [name, fs.readlinkSync(path)];
      return [
        name,
        [stats.mode, stats.isDirectory() ? listing(path) : fs.readFileSync(path, 'utf8')],
      ];
    }),
  );
}

describe('files', () => {
  test('whatever is done to them is undone, time after time', async () => {
    const root = scratch();
    for (const path of ['a/a/a', 'a/b', 'b/a', 'c']) write(root, path, path);
    fs.symlinkSync('c', join(root, 'b/b'));
    const before = listing(root);
    const { link, diff } = await follow(root);
    const actions = {
      write: (path, other) => write(root, path, other),
      remove: (path) => fs.rmSync(join(root, path), { recursive: true }),
      rename: (path, other) => fs.renameSync(join(root, path), join(root, other)),
      link: (path) => fs.symlinkSync('nowhere/at/all', join(root, path)),
      chmod: (path) => fs.chmodSync(join(root, path), 0o750),
      look: () => diff(),
    };
    const path = fc
      .array(fc.constantFrom('a', 'b', 'c'), { minLength: 1, maxLength: 3 })
      .map((names) => names.join('/'));
    const steps = fc.array(fc.tuple(fc.constantFrom(...Object.keys(actions)), path, path), {
      maxLength: 12,
      size: 'max',
    });
    await fc.assert(
      fc.asyncProperty(steps, async (chosen) => {
        for (const [action, one, other] of chosen)
          await (async () => actions[action](one, other))().catch(() => {});
        await link.call('restore', 'files', {});
        expect(listing(root)).toEqual(before);
        expect(await diff()).toEqual([]);
      }),
      { seed: 27, numRuns: 200, endOnFailure: true },
    );
  });

  test('are rows with a family, and one that is written as it was is none', async () => {
    const root = scratch();
    write(root, 'settings.json', '{"open":true}');
    write(root, 'same.txt', 'same');
    const { diff } = await follow(root);
    write(root, 'settings.json', '{"open":false}');
    write(root, 'same.txt', 'same');
    write(root, 'uploads/2027/01/photo.png', Buffer.from([0, 1]));
    expect(await diff()).toMatchObject([
      {
        table: 'settings.json',
        before: { content: { open: true } },
        after: { content: { open: false } },
      },
      { table: 'uploads/*/*/*.png', before: null, after: { name: 'photo.png', size: 2 } },
    ]);
  });

  test('a log that the app has open is put back under it, but its binary data is not', async () => {
    const root = scratch();
    write(root, 'app.log', 'started\n');
    write(root, 'index', Buffer.from([0]));
    const { link } = await follow(root);
    const [log, index] = ['app.log', 'index'].map((name) => fs.openSync(join(root, name), 'a'));
    fs.writeSync(log, 'one\n');
    await link.call('restore', 'files', {});
    fs.writeSync(log, 'two\n');
    expect(fs.readFileSync(join(root, 'app.log'), 'utf8')).toBe('started\ntwo\n');
    fs.writeSync(index, 'more');
    await expect(link.call('restore', 'files', {})).rejects.toThrow('index is in use');
    [log, index].forEach(fs.closeSync);
  });

  test("a log that is written as by a shell's > is still a log after it was put back", async () => {
    const root = scratch();
    const log = fs.openSync(join(root, 'app.log'), 'w');
    const { link } = await follow(root);
    for (const line of ['one\n', 'two\n']) {
      fs.writeSync(log, line);
      await link.call('restore', 'files', {});
      expect(fs.readFileSync(join(root, 'app.log'), 'utf8')).toBe('');
    }
    fs.closeSync(log);
  });

  test('past the limit are refused before any is copied', async () => {
    const root = scratch();
    write(root, 'huge', '');
    fs.truncateSync(join(root, 'huge'), 11 * 2 ** 30);
    await expect(follow(root)).rejects.toThrow('more than 10 GiB');
  });

  test("in the user's folder are touched only where a request was, and none is lost", async () => {
    const root = scratch();
    const [trash, originals] = ['removed', 'originals'].map((name) => join(root, '.heckler', name));
    for (const path of ['old.txt', 'photos/mine.jpg', 'unwanted.txt']) write(root, path, 'old');
    const { link } = await follow(root, { shared: { since: Date.now(), trash, originals } });
    for (const path of ['old.txt', 'notes.md', 'uploads/new.txt']) write(root, path, 'new');
    for (const path of ['photos', 'unwanted.txt']) fs.rmSync(join(root, path), { recursive: true });
    await link.call('noteCaused', ['old.txt', 'uploads/new.txt', 'photos/mine.jpg']);
    await link.call('restore', 'files', {});

    expect(fs.readdirSync(root)).toEqual(['.heckler', 'notes.md', 'old.txt', 'photos']);
    const paths = [
      'old.txt',
      'photos/mine.jpg',
      '.heckler/originals/old.txt',
      '.heckler/removed/uploads/new.txt',
    ];
    expect(paths.map((path) => fs.readFileSync(join(root, path), 'utf8'))).toEqual([
      'new',
      'old',
      'old',
      'new',
    ]);
  });
});

/** An app that keeps its connection open, and runs each line that it is sent. */
function sqliteApp(file) {
  const script = `import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin: print([db.execute(sql).fetchall() for sql in line.split(';;')][-1], flush=True)`;
  const child = spawn(python, ['-c', script, file], { stdio: ['pipe', 'pipe', 'inherit'] });
  children.push(child);
  const lines = createInterface({ input: child.stdout });
  return async (...statements) => {
    child.stdin.write(`${statements.join(';;')}\n`);
    return (await once(lines, 'line'))[0];
  };
}

describeWith(['python:sqlite3'], 'SQLite under a running app', () => {
  const nodes = [process.execPath, process.env.HECKLER_TEST_NODE24 ?? []].flat();

  test.each(
    nodes.flatMap((node) => [
      ['wal', node],
      ['delete', node],
    ]),
  )('in %s mode is read as rows and put back exactly, by %s', async (mode, node) => {
    const root = scratch();
    const app = sqliteApp(join(root, 'shop.data'));
    await app(
      `PRAGMA journal_mode = ${mode}`,
      'CREATE TABLE orders (id INTEGER PRIMARY KEY AUTOINCREMENT, total, twice AS (total * 2))',
      'CREATE TABLE "odd ""values" (v)',
      'CREATE TABLE tags (name TEXT PRIMARY KEY, n REFERENCES orders) WITHOUT ROWID',
      'CREATE VIRTUAL TABLE search USING fts5(text)',
      "CREATE TRIGGER noted AFTER INSERT ON orders BEGIN INSERT INTO search VALUES ('order'); END",
      'INSERT INTO orders (total) VALUES (5)',
      "INSERT INTO tags VALUES ('it''s', 1)",
      `INSERT INTO "odd ""values" VALUES (0.1), (0.1), ('é'), (x'00ff'), (NULL), ('a' || char(0) || 'b'), (9007199254740993), ('1')`,
    );
    const everything = async () => [
      await app('SELECT rowid, v, typeof(v) FROM "odd ""values"'),
      await app('SELECT * FROM orders, tags, sqlite_sequence'),
      await app("SELECT rowid FROM search('order')"),
      await app('SELECT name FROM sqlite_master ORDER BY name'),
    ];
    const before = await everything();
    const { link, diff } = await follow(root, { node });

    await app('INSERT INTO orders (total) VALUES (7)', 'UPDATE tags SET n = 2');
    const rows = await diff('databases');
    expect(rows.map(({ table }) => table).sort()).toEqual([
      'shop.orders',
      'shop.search_content',
      'shop.tags',
    ]);
    expect(rows).toContainEqual(
      expect.objectContaining({ before: null, after: { id: 2, total: 7, twice: 14 } }),
    );
    expect(rows.flatMap(({ references }) => references ?? [])).toEqual([{ n: 'orders' }]);
    await app('DELETE FROM "odd ""values"', 'DELETE FROM orders', 'CREATE TABLE later (a)');
    expect(await diff()).toEqual([]);

    await link.call('restore', 'databases', {});
    expect(await everything()).toEqual(before);
    expect(await app('PRAGMA integrity_check')).toBe("[('ok',)]");
  });
});
