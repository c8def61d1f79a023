import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { failIndexing } from '../support/archive';
import { copyProject } from '../support/heckler';
import { describeWith, python } from '../support/requires';

function archive(web, others = {}) {
  const root = copyProject('test/fixtures/archive');
  const service = { command: [python, 'app.py'], port: 80 };
  const local = {
    index: service,
    ...others,
    web: {
      ...service,
      ...web,
      dependsOn: ['index', ...Object.keys(others)],
      env: { INDEX: '${index}', ...web.env },
    },
  };
  writeFileSync(join(root, 'heckler.yaml'), JSON.stringify({ mode: 'local', local }));
  return root;
}

function expectOnlyPlainHalfDone(run, table) {
  expect(run.error).toBeUndefined();
  expect([run.tidy.harm, run.plain.harm]).toEqual(['clean-failure', 'half-done']);
  expect(run.left).toContain(table);
  expect(run.said).not.toMatch(/recreated|not read|neither reads/);
}

describeWith(['python:sqlite3'], "what an app keeps in the project's folder", () => {
  test('an upload that is left behind is half done, and does not stay in the folder', async () => {
    const root = archive({ env: { KEEPS: 'files' } });
    const run = await failIndexing(root);
    expectOnlyPlainHalfDone(run, 'file system data/uploads/*.txt');
    expect(run.plain.sentence).toMatch(/file "minutes-/);
    expect(readdirSync(join(root, 'data/uploads'))).toEqual([]);
  });

  test('so is a row in SQLite, whose file goes with the run', async () => {
    const root = archive({ env: { KEEPS: 'rows' } });
    expectOnlyPlainHalfDone(await failIndexing(root), 'SQLite file archive.documents');
    expect(existsSync(join(root, 'data/archive.db'))).toBe(false);
  });

  test("the user's own database gets one healthy test, and no fault", async () => {
    const root = archive({ env: { KEEPS: 'rows' } });
    mkdirSync(join(root, 'data'));
    const sql = (text) =>
      execFileSync(
        python,
        [
          '-c',
          `import sqlite3; print(sqlite3.connect('data/archive.db').execute('${text}').fetchall())`,
        ],
        { cwd: root, encoding: 'utf8' },
      );
    sql('CREATE TABLE documents (id INTEGER PRIMARY KEY, title)');
    expect(await failIndexing(root)).toMatchObject({
      code: 2,
      error: { next: expect.stringContaining('--allow-outside data/archive.db') },
    });
    expect(sql('SELECT count(*) FROM documents')).toBe('[(2,)]\n');
  });
});

describeWith(['minio'], 'objects in MinIO', () => {
  test('one that is left behind is half done, and one that is deleted again is nothing', async () => {
    const env = {
      MINIO_ROOT_USER: 'archive',
      MINIO_ROOT_PASSWORD: 'a-long-secret',
      MINIO_UPDATE: 'off',
      MINIO_BROWSER: 'off',
    };
    const command = [
      'minio',
      'server',
      'objects',
      '--address',
      '${HOST}:${PORT}',
      '--certs-dir',
      'certs',
    ];
    const root = archive(
      { command: ['node', 'objects.js'], env: { S3: '${storage}' } },
      { storage: { command, port: 9000, env } },
    );
    expectOnlyPlainHalfDone(await failIndexing(root), 'storage documents/*.txt');
  });
});
