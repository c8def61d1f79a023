import {
  chmodSync,
  chownSync,
  readdirSync,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { removeKeptStack, keepStack, startComposeStack } from '../../compose';
import { composeOptions, docker, leftovers, projectOf, runJson } from '../support/compose';
import { describeWith } from '../support/requires';

const idle = { image: 'node:24-slim', init: true, user: 'node' };
const SERVE = `require('http').createServer((_, response) => response.end()).listen(8080)`;
const server = { ...idle, command: ['node', '-e', SERVE], expose: [8080] };

/** Runs a script in a service of the stack that these variables lead to. */
const inService = (root, env, service, script) =>
  docker(['compose', 'exec', '-T', service, 'sh', '-ec', script], { cwd: root, env });

function contents(root) {
  const entries = readdirSync(root, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile() && !entry.parentPath.includes('.heckler'))
    .map(({ parentPath, name }) => [
      parentPath,
      name,
      readFileSync(join(parentPath, name), 'utf8'),
    ]);
}

describeWith(['docker'], 'writable bind mounts', () => {
  test('are private, still shared between services, and follow edits in a kept stack', async () => {
    const services = {
      web: { ...server, volumes: ['./a,b:/app', './note.txt:/note.txt', './absent:/absent'] },
      worker: { ...server, volumes: ['./a,b/uploads:/uploads', './a,b/later:/later'] },
    };
    const root = projectOf({
      'compose.yaml': JSON.stringify({ services }),
      'a,b/uploads/photo.jpg': 'photo',
      'a,b/old/file': 'old',
      'a,b/code.js': 'first',
      'note.txt': 'note',
    });
    for (const path of ['a,b', 'a,b/uploads', 'a,b/old', 'a,b/code.js', 'note.txt']) {
      if (process.getuid() === 0) chownSync(join(root, path), 1000, 1000);
      else chmodSync(join(root, path), 0o777);
    }
    const before = contents(root);
    try {
      const { env, warnings } = await keepStack(composeOptions(root));
      const run = (service, script) => inService(root, env, service, script);
      expect(warnings).toEqual([]);
      await run('worker', 'rm /uploads/photo.jpg; echo up >/uploads/new; echo late >/later/new');
      await run('web', 'cd /app; echo app >>code.js; echo more >>/note.txt; touch top /absent/x');
      await run('web', `node -e "fs.renameSync('/app/old', '/app/new')"`);
      expect(await run('web', 'cd /app; cat uploads/* later/* /note.txt')).toBe(
        'up\nlate\nnotemore',
      );
      expect(contents(root)).toEqual(before);
      expect(readdirSync(root)).not.toContain('absent');

      // As editors save: by replacing the file.
      writeFileSync(join(root, 'a,b/draft'), 'second');
      renameSync(join(root, 'a,b/draft'), join(root, 'a,b/code.js'));
      const stack = await startComposeStack(composeOptions(root, { reuseKept: true }));
      await stack.stop();
      expect(await run('web', 'cat /app/code.js /note.txt')).toBe('secondnotemore');
      expect(await run('worker', 'ls /uploads')).toBe('photo.jpg');
    } finally {
      await removeKeptStack(root, () => {});
    }
    expect(await leftovers(root)).toEqual([]);
  }, 240_000);

  test('a test that reads what the app wrote is told to share the folder', async () => {
    const root = projectOf({
      'compose.yaml': JSON.stringify({
        services: {
          web: {
            image: 'node:24-slim',
            init: true,
            command: 'node /app/web.js',
            volumes: ['.:/app'],
            ports: ['127.0.0.1::80'],
          },
          other: server,
        },
      }),
      'web.js': `require('http').createServer(async (_, response) => {
        await fetch('http://other:8080').catch(() => {});
        for (const folder of ['out', 'private']) require('fs').writeFileSync('/app/' + folder + '/report', 'done');
        response.end();
      }).listen(80);`,
      'test.js': `fetch(process.env.HECKLER_URL_WEB).then(() => require('fs').readFileSync('out/report'));`,
      'out/.keep': '',
      'private/.keep': '',
    });
    const run = (...flags) => runJson(root, ['--list', '--no-tls', ...flags], ['node', 'test.js']);
    expect((await run()).error).toMatchObject({
      code: 'healthy-test-failed',
      next: expect.stringContaining('--share-mounts .'),
    });
    expect((await run('--share-mounts', 'out')).error).toBeUndefined();
    expect(readdirSync(join(root, 'private'))).toEqual(['.keep']);
  }, 240_000);
});
