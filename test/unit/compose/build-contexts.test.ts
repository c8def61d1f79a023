import {
  existsSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  statSync,
  symlinkSync,
  chmodSync,
} from 'node:fs';
import { join } from 'node:path';
import { parse } from 'yaml';
import { withCleanContexts } from '../../../compose/stack/build-contexts';
import { projectOf } from '../../support/compose';

const EVIDENCE = { '.heckler/runs/1/run.json': '{}' };

/** What `look` makes of the build as Compose is told it. Undefined if that is left as it was. */
function built(root, build, look) {
  const model = { services: { app: { build } } };
  return withCleanContexts({ root, model, services: ['app'] }, async ([file]) =>
    file ? look(parse(readFileSync(file, 'utf8')).services.app.build) : undefined,
  );
}

const filesOf = ({ context }) =>
  readdirSync(context, { recursive: true })
    .filter((path) => !statSync(join(context, path)).isDirectory())
    .sort();

test.each([['.heckler'], ['**/.*'], ['*\n!src']])(
  'a context that ignores %j is left alone',
  async (rules) => {
    const root = projectOf({ ...EVIDENCE, '.dockerignore': rules });
    expect(await built(root, { context: root }, filesOf)).toBeUndefined();
  },
);

test('so is one beside the folder, or a URL', async () => {
  const root = projectOf({ ...EVIDENCE, 'web/Dockerfile': '' });
  expect(await built(root, { context: join(root, 'web') }, filesOf)).toBeUndefined();
  expect(await built(root, { context: 'https://example.com/a.git' }, filesOf)).toBeUndefined();
});

test('any other is copied with all that a builder would take, and then removed', async () => {
  const root = projectOf({
    ...EVIDENCE,
    '.dockerignore': 'node_modules\ndocker\nlogs\n!logs/keep\n.dockerignore',
    'docker/Dockerfile': '',
    'node_modules/a.js': '',
    'logs/old': '',
    'logs/keep': '',
    'start.sh': '',
  });
  chmodSync(join(root, 'start.sh'), 0o755);
  symlinkSync('start.sh', join(root, 'link'));
  const copy = await built(root, { context: root, dockerfile: 'docker/Dockerfile' }, (build) => {
    expect(filesOf(build)).toEqual([
      '.dockerignore',
      'docker/Dockerfile',
      'link',
      'logs/keep',
      'start.sh',
    ]);
    expect(readlinkSync(join(build.context, 'link'))).toBe('start.sh');
    expect(statSync(join(build.context, 'start.sh')).mode & 0o777).toBe(0o755);
    return build.context;
  });
  expect(existsSync(copy)).toBe(false);
});

test('a context above the project keeps its Dockerfile, wherever that is', async () => {
  const top = projectOf({ 'code/app/.heckler/x': '', 'code/app/main.js': '', Dockerfile: '' });
  const build = { context: join(top, 'code'), dockerfile: '../Dockerfile' };
  const seen = await built(join(top, 'code/app'), build, (it) => [filesOf(it), it.dockerfile]);
  expect(seen).toEqual([['app/main.js'], join(top, 'Dockerfile')]);
});

test('a context that is a link is followed', async () => {
  const top = projectOf({ 'real/.heckler/x': '', 'real/main.js': '' });
  const root = join(top, 'link');
  symlinkSync('real', root);
  expect(await built(root, { context: root }, filesOf)).toEqual(['main.js']);
  expect(await built(join(top, 'real'), { context: root }, filesOf)).toEqual(['main.js']);
});
