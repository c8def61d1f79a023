import { mkdirSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { editedSince } from '../../../compose/project/edits';
import { isDatastore } from '../../../compose/project/storage';
import { scratch } from '../../support/heckler';

function edited(file, { image = 'node:24-slim', afterStart = true } = {}) {
  const source = scratch();
  const path = join(source, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, '');
  const started = statSync(path).ctimeMs + (afterStart ? -1 : 1);
  const service = { image, volumes: [{ type: 'bind', source, target: '/app' }] };
  return editedSince(
    { model: { volumes: {} }, mounts: { private: [], shared: [] } },
    service,
    started,
  );
}

test('a bind-mounted file that changed after the start is an edit', () => {
  expect(edited('src/app.js')).toBe(true);
  expect(edited('src/app.js', { afterStart: false })).toBe(false);
});

test.each([
  ['postgres:16', true],
  ['registry.example:5000/bitnami/postgresql', true],
  ['confluentinc/cp-kafka:7', true],
  ['mcr.microsoft.com/mssql/server:2022', true],
  ['acme/kafka-consumer', false],
  ['redis-labs/shop', false],
])('whether %s is taken for a datastore: %s', (image, expected) => {
  expect(isDatastore({ image })).toBe(expected);
});

test("Heckler's own files and a datastore's are not", () => {
  expect(edited('.heckler/runs/run.json')).toBe(false);
  expect(edited('init.sql', { image: 'postgres:15' })).toBe(false);
});
