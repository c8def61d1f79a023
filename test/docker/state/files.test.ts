import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { failIndexing } from '../../support/archive';
import { leftovers, runJson } from '../../support/compose';
import { copyProject, heckler } from '../../support/heckler';
import { describeWith } from '../../support/requires';

describeWith(['docker'], 'files on Compose, with no config', () => {
  test.each([
    ['uploads in a bind mount', { KEEPS: 'files', DATA: '/app/data' }, { volumes: ['.:/app'] }],
    [
      'SQLite on a volume, for a user who is not root',
      { KEEPS: 'rows', DATA: '/tmp/data' },
      { volumes: ['.:/app:ro', 'data:/tmp'], user: '4321' },
    ],
  ])(
    '%s: what is left behind is half done, and is put back in place',
    async (_, env, own) => {
      const root = copyProject('test/fixtures/archive');
      const service = {
        image: 'python:3.11-slim',
        command: 'python3 /app/app.py',
        volumes: ['./app.py:/app/app.py:ro'],
        expose: [8080],
      };
      const web = {
        ...service,
        ...own,
        ports: ['127.0.0.1::8080'],
        environment: { ...env, INDEX: 'index:8080' },
      };
      writeFileSync(
        join(root, 'compose.yaml'),
        JSON.stringify({ services: { web, index: service }, volumes: { data: {} } }),
      );

      const run = await failIndexing(root);
      expect(run.error).toBeUndefined();
      expect([run.tidy.harm, run.plain.harm]).toEqual(['clean-failure', 'half-done']);
      expect(run.said + run.stderr).not.toMatch(/recreat|neither reads|stack again/i);
      expect(readdirSync(root)).not.toContain('data');
      expect(await leftovers(root)).toEqual([]);
    },
    300_000,
  );

  test('a database and a ledger inside the container are blind spots, and a request log is records', async () => {
    const root = copyProject('test/fixtures/archive');
    const index = {
      image: 'python:3.11-slim',
      command: 'python3 /app/app.py',
      volumes: ['./app.py:/app/app.py:ro'],
      expose: [8080],
    };
    const environment = { KEEPS: 'rows', DATA: '/srv/data', INDEX: 'index:8080', LEDGER: '/srv' };
    const web = {
      ...index,
      ports: ['127.0.0.1::8080'],
      environment: { ...environment, VISITS: "/srv/who's been" },
    };
    writeFileSync(join(root, 'compose.yaml'), JSON.stringify({ services: { web, index } }));

    const post = `const web = process.env.HECKLER_URL_WEB;
      fetch(web + '/home').then(() => fetch(web + '/plain', { method: 'POST' }))`;
    const flags = ['--faults', 'error', '--no-tls', '--settle', '100ms'];
    const { questions } = await runJson(root, flags, ['node', '-e', post]);
    const blindSpots = questions.filter(({ kind }) => kind === 'blind-spot');
    expect(blindSpots).toHaveLength(2);
    expect(JSON.stringify(blindSpots)).toContain('web writes to /srv/payments.log inside');
    expect(JSON.stringify(blindSpots)).toContain(
      'web writes to /srv/data inside its own container',
    );

    const log = questions.find(({ about }) => about?.name.startsWith("/srv/who's been"));
    expect(log).toMatchObject({ kind: 'records', suggested: 'allow' });
    const kindsAfter = async (answer) => {
      await heckler(root, ['decide', log.id, answer, '--reason', 'a scripted example']);
      const { json } = await heckler(root, ['questions', '--json']);
      return json.questions.filter(({ text }) => text === log.text).map(({ kind }) => kind);
    };
    expect(await kindsAfter('allow')).toEqual([]);
    rmSync(join(root, 'heckler/records'), { recursive: true });
    expect(await kindsAfter('forbid')).toEqual(['blind-spot']);
  }, 300_000);
});
