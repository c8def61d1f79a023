import { requestLogsIn } from '../../../controller/analysis/state/request-logs';

const request = (key, operation) => ({
  key,
  parentKey: null,
  to: 'web',
  protocol: 'http',
  operation,
  write: !operation.startsWith('GET'),
});
const [HOME, CART, ORDER] = ['GET /home', 'GET /cart', 'POST /orders'].map((it, at) =>
  request(String(at), it),
);
const COUNT = { key: 'c', parentKey: HOME.key, to: 'db', protocol: 'postgres', write: true };

test.each([
  ['names each read', [HOME, CART, ORDER], 'Started GET "/home"\nStarted GET "/cart"', true],
  ['names them in fields', [HOME], '{"url":"/home","method":"GET"}', true],
  ['names only the write', [HOME, ORDER], 'POST /orders paid 30', false],
  ['names only some reads', [HOME, CART], 'GET /home', false],
  ['has the words on separate lines', [HOME], 'GET /x\nPOST /home', false],
  ['was written with no read in the test', [ORDER], 'POST /orders', false],
  ['names a GET that wrote', [HOME, COUNT], 'GET /home', false],
])('a file that %s: request log or not', (_, calls, text, isLog) => {
  const written = { service: 'web', paths: ['/f'], endings: { '/f': text } };
  expect(requestLogsIn(written, calls)).toEqual(isLog ? ['/f'] : []);
});
