import { UnreadStores } from '../../../controller/analysis/state/unread-stores';

const call = (operation, size = 2) => ({
  ...{ parentKey: 'entry', to: 'search', protocol: 'http', operation },
  ...{ write: !operation.startsWith('GET'), reply: { class: 'success', size } },
});
const names = (untried) => untried.map(({ name }) => name);

test('a search engine that is written to is a blind spot, unless it is recreated', () => {
  const stores = new UnreadStores();
  stores.noteService('search', ['getmeili/meilisearch:v1']);
  expect(stores.writtenIn([call('GET /search')], [])).toEqual([]);
  expect(names(stores.writtenIn([call('PUT /documents')], []))).toEqual(['search']);
  expect(stores.writtenIn([call('PUT /documents')], ['search'])).toEqual([]);
});

test.each([
  [[40, 80, 120], ['search']],
  [[40, 41, 42], []],
  [[40, 80, 80], []],
])('any other service whose answers have the sizes %j is one: %j', (sizes, expected) => {
  const stores = new UnreadStores();
  const found = sizes.map((size) =>
    stores.writtenIn([call('PUT /documents'), call('GET /search', size)], []),
  );
  expect(names(found.at(-1))).toEqual(expected);
});
