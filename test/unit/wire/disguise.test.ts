import { Redactor } from '../../../wire/redaction';
import { Disguise } from '../../../wire/redaction/disguise';

const [ONE, OTHER] = [
  '9f86d081-884c-7d65-9a2f-eaa0c55ad015',
  'a3bf4f1b-2b0b-822c-d15d-6c15b0f00a08',
];
const redactor = new Redactor(['card-\\d{12}']);
redactor.addSecrets([ONE, OTHER]);
const disguise = new Disguise(redactor);

test('equal secrets stay equal, different ones stay different, and each keeps its shape', () => {
  const { a, b, c } = JSON.parse(disguise.text(JSON.stringify({ a: ONE, b: ONE, c: OTHER })));
  expect(a).toBe(b);
  expect(new Set([a, c, ONE, OTHER]).size).toBe(4);
  expect(a).toMatch(/^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/);
});

test("the user's own patterns count, and other text stays", () => {
  expect(disguise.text('Paid by card-424242424242.')).toMatch(
    /^Paid by \w{4}-(?!(42){6})\d{12}\.$/,
  );
});

test('a cookie keeps its name and its terms, and is the same wherever it turns up', () => {
  const terms = '; Expires=Fri, 01 Jan 2027 02:00:00 GMT; Path=/; HttpOnly';
  redactor.addSecrets([`sid=${ONE}${terms}`, `Bearer ${ONE}`]);
  expect(disguise.text(`sid=${ONE}${terms}`)).toBe(`sid=${disguise.text(ONE)}${terms}`);
  expect(disguise.text(`Bearer ${ONE}`)).toBe(`Bearer ${disguise.text(ONE)}`);
});

test("a password's hash keeps its scheme, by which it is compared", () => {
  const hash = `$2b$12$${'aB3./'.repeat(10)}xyz`;
  redactor.addSecrets([hash]);
  expect(disguise.text(hash)).toMatch(/^\$2b\$12\$[\w./]{53}$/);
  expect(disguise.text(hash)).not.toBe(hash);
});

test('bytes that hold no secret stay as they are, though they are no text', () => {
  const encoded = Buffer.from([0xff, 0xd8, 0, 0x80]).toString('base64');
  expect(disguise.base64(encoded)).toBe(encoded);
});
