import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editedSince } from '../../../compose/project/edits';
import { scratch } from '../../support/heckler';

function edited(file, { image = 'node:24-slim', afterStart = true } = {}) {
  const source = scratch();
  const path = join(source, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  const started = statSync(path).ctimeMs + (afterStart ? -1 : 1);
  const service = { image, volumes: [{ type: 'bind', source, target: '/app' }] };
  return editedSince({ model: { volumes: {} }, copies: [] }, service, started);
}

test('a bind-mounted file that changed after the start is an edit', () => {
  expect(edited('src/app.js')).toBe(true);
  expect(edited('src/app.js', { afterStart: false })).toBe(false);
});

test("Heckler's own files and a datastore's are not", () => {
  expect(edited('.heckler/runs/run.json')).toBe(false);
  expect(edited('init.sql', { image: 'postgres:15' })).toBe(false);
});
