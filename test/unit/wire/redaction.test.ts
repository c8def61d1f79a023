import fc from 'fast-check';
import { FirstPass, Redactor } from '../../../wire/redaction';

// Put together here, so that no scanner takes this file for a leak.
const JWT = ['eyJhbGciOiJIUzI1NiJ9', 'eyJzdWIiOiIxIn0', 'c2lnbmF0dXJl'].join('.');

describe.each([
  ['the first pass', FirstPass],
  ['the last pass', Redactor],
])('%s', (_, Pass) => {
  const redactor = new Pass([]);

  // «…» is what must go.
  test.each([
    'user=ann&password=«hunter2»&next=/home',
    'user%5Bpassword%5D=«hunter2»&user[api_key]=«k»',
    "password=«a(b)'c!*»&auth=«(x)»",
    'PGPASSWORD=«hunter2» psql',
    "logged in { token: '«two words»', id: 7 }",
    'sent {\\"client_secret\\":\\"«abc»\\"} to pay',
    '[info] {"password": "«a \\" b»", "n": 1}',
    'postgres://app:«p@ss»@db:5432/app',
    'redis://:«hunter2»@cache',
    'Authorization: Bearer «abc.def-123»',
    'Authorization: Basic «YW5uOmh1bnRlcjI=»',
    'Cookie: «a=1; b=2»\nnext line',
    `/verify/«${JWT}»?as=Bearer%20«${JWT}»`,
    `key «${'sk'}_test_abcdefgh12345678» used`,
    'paid with «4242 4242 4242 4242», «5555-5555-5555-4444» and «378282246310005».',
    'number=«4242+4242+4242+4242»&cvc=«123»',
    'form-data; name="password"\r\n\r\n«hunter2»\r\n--x',
    '<user>ann</user><wsse:Password>«hunter2»</wsse:Password>',
    '{ "a": 1,\n  "accessToken": "«x»", "credentials": {"user": "«u»", "keys": ["«k»"]}, "b": "c" }',
    '{"nested":"{\\"password\\":\\"«x»\\"}","url":"http://a/?token=«t»"}',
    '{"note":"cut off at ?token=«abc»',
  ])('redacts %j', (written) => {
    const expected = written.replace(/«[^»]*»/g, '[redacted]');
    expect(redactor.text(written.replace(/[«»]/g, ''))).toBe(expected);
    expect(redactor.text(expected)).toBe(expected);
  });

  test.each([
    '{"idempotency_key":"a1","idempotencyToken":"b2","next_page_token":"c3"}',
    '{"token_type":"bearer","max_tokens":5,"author":"ann","boarding_pass":"12A","password":null}',
    'id=4242424242424241&at=1766657037123&ratio=0.4242424242424242',
    'order 12345678-4242-4242-4242-424242424242 for ann@example.com',
    'Basic information about http://shop:8080/a@b',
    '# pass 3',
    'UPDATE users SET password=$1, token=? WHERE id=2',
    'UPDATE users SET password = $1 WHERE token = ?',
  ])('leaves %j alone', (text) => {
    expect(redactor.text(text)).toBe(text);
  });

  test('a secret number in JSON becomes a string', () => {
    expect(redactor.text('{"cvc":123,"pan":4242424242424242,"amount":10}')).toBe(
      '{"cvc":"[redacted]","pan":"[redacted]","amount":10}',
    );
  });

  test("applies the user's patterns to text, JSON and values, but not to its own work", () => {
    const custom = new Pass(['NI-\\d+', '^act', 'dact', 'z*']);
    expect(custom.text('NI-12 token=x')).toBe('[redacted] token=[redacted]');
    expect(custom.text('{"a":"\\u004eI-12"}')).toBe('{"a":"[redacted]"}');
    expect(custom.value([{ ni: 'NI-12', secret: { pin: 1, set: true }, n: 2 }])).toEqual([
      { ni: '[redacted]', secret: { pin: '[redacted]', set: true }, n: 2 },
    ]);
  });

  test('JSON stays JSON, and no prefix of it shows a planted secret', () => {
    fc.assert(
      fc.property(fc.jsonValue(), fc.jsonValue(), fc.nat(), (before, beside, length) => {
        const text = JSON.stringify({
          before,
          auth: [beside, { value: 'PLANTED' }],
          after: 'kept',
        });
        expect(JSON.parse(redactor.text(text)).after).toBe('kept');
        expect(redactor.text(text.slice(0, text.length - (length % 30)))).not.toContain('"PL');
      }),
      { seed: 7, numRuns: 300 },
    );
  });

  test.each([
    'a',
    '4',
    '"',
    '[',
    '\\',
    'token',
    'token="',
    '://a:',
    'eyJ',
    'eyJ-',
    '<a>',
    ' ',
    '["',
  ])('gets through a megabyte of %j', (piece) => {
    const text = `token ${piece.repeat(1_000_000 / piece.length)}`;
    expect(redactor.text(text)).toMatch(/^token /);
  });
});
