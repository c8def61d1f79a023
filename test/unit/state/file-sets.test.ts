import { withFileSets } from '../../../controller/analysis/state/file-sets';
import { familyOf } from '../../../state/files/family';

const created = (path, entryKey = 'upload') => ({
  ...{ store: 'file system', thing: 'file', table: familyOf(path), entryKey, before: null },
  after: { path, name: path.split('/').at(-1) },
});
const folded = (paths) =>
  withFileSets(paths.map((path) => created(path))).map(({ after }) => after);

test.each([
  ['/srv/wp-content/uploads/2027/01/photo.png', '/srv/wp-content/uploads/*/*/*.png'],
  ['storage/xq/7f/xq7f0k2m', 'storage/*/*/*'],
  ['users/3f2b8c1e-aaaa-4bcd-9e0f-abcdefabcdef/avatar.jpg', 'users/*/*.jpg'],
  ['données/.htaccess', 'données/*'],
])('%s is of the family %s', (path, family) => {
  expect(familyOf(path)).toBe(family);
});

test("a picture and its thumbnails are one effect, by the picture's name, apart from the log", () => {
  const pictures = ['photo-150x150.png', 'photo.png', 'photo-300x200.png'].map(
    (name) => `data/uploads/${name}`,
  );
  expect(folded([...pictures, 'data/app.log'])).toMatchObject([
    { path: 'data/uploads', name: 'photo.png', files: 3 },
    { path: 'data/app.log' },
  ]);
});

test('so is a repository, or a folder of many different files', () => {
  expect(folded(['repos/shop.git/HEAD', 'repos/shop.git/objects/ab/cdef'])).toMatchObject([
    { path: 'repos/shop.git', files: 2 },
  ]);
  const site = [...'abcdefghijk'].map((letter) => `sites/new/page.${letter}`);
  expect(folded([...site, 'sites/log.txt'])).toMatchObject([
    { path: 'sites/new', files: 11 },
    { path: 'sites/log.txt' },
  ]);
});

test('a file that is made twice stays two, and so do the files of different requests', () => {
  expect(folded(['uploads/a.png', 'uploads/b.png'])).toHaveLength(2);
  expect(
    withFileSets(['a', 'b', 'c'].map((name) => created(`uploads/${name}.png`, name))),
  ).toHaveLength(3);
});
