import fc from 'fast-check';
import { FirstPass, isSecretVariable, Redactor } from '../../../wire/redaction';
import { hidings, labelled, reveals, wrapped } from '../../support/hiding';

function knowing(...secrets: string[]): Redactor {
  const redactor = new Redactor([]);
  redactor.addSecrets(secrets);
  return redactor;
}

/** «…» is what must go. */
function expectRedacted(redactor: Redactor, written: string): void {
  const expected = written.replace(/«[^»]*»/g, '[redacted]');
  expect(redactor.text(written.replace(/[«»]/g, ''))).toBe(expected);
  expect(redactor.text(expected)).toBe(expected);
}

test.each([
  'db=postgres%3A%2F%2Fapp%3A«hunter2»%40db%2Fapp&n=1',
  'payload=%7B%22password%22%3A+%22«a+b»%22%7D&n=1',
  '{"apiKeys":["«a»","«b»"],"fields":[{"name":"password","value":"«c»"},{"name":"x","value":"y"}]}',
  '{"headers":[["accept","*"],["x-auth-key","«k»"]],"max_tokens":5,"usage":{"total_tokens":7}}',
  "logged { tokens: [ '«a»', '«b»' ], id: '7' }",
  'Attribute.1.Name=password&Attribute.1.Value=«x»&Attribute.2.Name=a&Attribute.2.Value=b',
  '<Item><Name>api_key</Name><Value>«x»</Value></Item>',
  '<Password Type="text">«x»</Password><Secret><![CDATA[«<y>»]]></Secret><a>z</a>',
  '<input value="«x»" type="password"><input name="user" value="ann">',
  '<meta name="csrf-token" content="«x»"><form id="password"><p>Choose one</p></form>',
  'form-data; name="api_key"\r\nContent-Type: text/plain\r\n\r\n«one\r\ntwo»\r\n--b--',
  "{ password: \x1b[32m'«x»'\x1b[39m, n: \x1b[33m1\x1b[39m }",
  'node test.js --password «x» --user ann --no-auth yes --api-key=«y»',
  'curl -u ann:«x» a && mysql -h db -p«y» && redis-cli -a «z» ping',
])('finds what is named in %j', (written) => expectRedacted(knowing(), written));

test('finds what is named in plain data', () => {
  const data = {
    test: ['node', '--password', 'x', '--token', '--fast'],
    headers: [['X-Auth-Key', 'k']],
    env: [{ Key: 'DB_PASSWORD', Value: 7 }],
  };
  expect(knowing().value(data)).toEqual({
    test: ['node', '--password', '[redacted]', '--token', '--fast'],
    headers: [['X-Auth-Key', '[redacted]']],
    env: [{ Key: 'DB_PASSWORD', Value: '[redacted]' }],
  });
});

test.each([
  ['Zx81 q&"é', 'GET /keys/«Zx81%20q%26%22%C3%A9»?again=«Zx81+q%26%22%C3%A9»'],
  ['hunter2', '«hunter2» but not hunter22'],
  ['Bearer Ab12Cd34Ef', 'seen «Ab12Cd34Ef» again'],
  ['Basic YW5uOmh1bnRlcjI=', 'ann signed in with «hunter2»'],
  ['sid=Ab12Cd34Ef; Domain=shop.example.com', 'shop.example.com/sessions/«Ab12Cd34Ef»'],
  ['Ab12Cd34Ef56Gh78', `${'long '.repeat(50)}and cut «Ab12Cd34Ef56»…`],
])('knowing %j, redacts %j', (secret, written) => expectRedacted(knowing(secret), written));

test.each([
  'postgres',
  'guest',
  'true',
  '123456',
  '3600s',
  '/v1/payment_intents',
  'oauth/token',
  'http://auth:8080/oauth/token',
  'ann@example.com',
  '${TOKEN}',
])('does not look for the ordinary value %j', (value) => {
  expect(knowing(value).text(`saw ${value} here`)).toBe(`saw ${value} here`);
});

test('plain words are secret until a service or a call turns out to be named so', () => {
  const redactor = knowing('payment_intents', 'purple-monkey', 'my-secret');
  redactor.spare(['POST /payment_intents', 'GET /keys/my-secret']);
  expectRedacted(redactor, 'payment_intents, «purple-monkey» and «my-secret»');
});

test('learns a value from a name that comes after it', () => {
  const redactor = knowing();
  redactor.learn(['got Ab12Cd34Ef', { body: 'a=1&payload=%7B%22token%22%3A%22Ab12Cd34Ef%22%7D' }]);
  expectRedacted(redactor, 'got «Ab12Cd34Ef»');
});

test("the user's patterns reach inside encodings", () => {
  expectRedacted(new Redactor(['NI \\d+']), 'who=«NI%2012»&n=1');
});

test('tells secret variables from those about a secret', () => {
  const secret = ['PAYMENT_KEY', 'DB_PASS', 'PGPASSWORD', 'SECRET_KEY_BASE', 'npm_token'];
  const other = ['TOKEN_PATH', 'DB_PASSWORD_FILE', 'ROUTING_KEY', 'PWD', 'KEYBOARD', 'PATH'];
  expect([...secret, ...other].filter(isSecretVariable)).toEqual(secret);
});

test('a named secret is found in any nesting, and then wherever else it stands', () => {
  fc.assert(
    fc.property(hidings, hidings, (hiding, elsewhere) => {
      const [named, bare] = [labelled(hiding), wrapped(hiding.secret, elsewhere)];
      expect([reveals(named), reveals(bare)]).toEqual([true, true]);
      const redactor = knowing();
      const recorded = new FirstPass([], (value) => redactor.addSecrets([value])).text(named);
      expect(reveals(redactor.text(recorded))).toBe(false);
      redactor.learn(recorded);
      expect(reveals(redactor.text(bare))).toBe(false);
    }),
    { seed: 15, numRuns: Number(process.env.RUNS ?? 300) },
  );
});

test.each(['%25', '<token>', '<a b="', 'key=token ', '--token ', 'QUFB', "tokens: ['", '&amp;'])(
  'gets through 200 kB of %j',
  (piece) => {
    const text = `a ${piece.repeat(200_000 / piece.length)}`;
    expect(knowing('Ab12Cd34Ef').text(text)).toMatch(/^a /);
  },
);
