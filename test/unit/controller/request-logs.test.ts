import {
  matterId,
  ProjectAnswers,
  withoutRequestLogs,
} from '../../../controller/analysis/judge/project-questions';
import { requestLogsIn } from '../../../controller/analysis/state/request-logs';
import { requestLog, unreadFiles } from '../../../controller/analysis/wording/container-files';

const request = (key, operation) => ({
  key,
  reply: {},
  to: 'web',
  protocol: 'http',
  operation,
  write: !operation.startsWith('GET'),
});
const [HOME, CART, ORDER] = ['GET /home', 'GET /cart', 'POST /orders'].map((it, at) =>
  request(String(at), it),
);

test.each([
  ['names each request', [HOME, ORDER], 'Started GET "/home"\nStarted POST "/orders"', true],
  ['names them in fields', [HOME], '{"url":"/home","method":"GET"}', true],
  ['lacks one that was never answered', [HOME, { ...CART, reply: null }], 'GET /home', true],
  ['names only the write', [HOME, ORDER], 'POST /orders paid 30', false],
  ['names only some reads', [HOME, CART], 'GET /home', false],
  ['has the words on separate lines', [HOME], 'GET /x\nPOST /home', false],
  ['was written with no read in the test', [ORDER], 'POST /orders', false],
])('a file that %s: request log or not', (_, calls, text, isLog) => {
  const written = { service: 'web', paths: ['/f'], endings: { '/f': text } };
  expect(requestLogsIn(written, calls)).toEqual(isLog ? ['/f'] : []);
});

describe('a log that only some tests show to be one', () => {
  const SHOWN = requestLog('web', '/log/web.log');
  const [UNSHOWN] = unreadFiles('web', ['/log/web.log']);
  const allowed = (kind, matter) =>
    new ProjectAnswers([{ ...matter, id: matterId(kind, matter), kind, answer: 'allow' }]);
  const ask = (untried, answers = new ProjectAnswers([])) => withoutRequestLogs(untried, answers);

  test('is one question, about records', () => {
    expect(ask([UNSHOWN, SHOWN])).toMatchObject({
      blindSpots: [],
      aboutLogs: [{ kind: 'records' }],
    });
  });

  test('stays allowed, whichever question was answered', () => {
    const { about } = ask([SHOWN]).aboutLogs[0];
    expect(ask([UNSHOWN], allowed('records', about))).toEqual({ blindSpots: [], aboutLogs: [] });
    expect(ask([SHOWN], allowed('blind-spot', UNSHOWN)).aboutLogs).toEqual([]);
  });
});
