import { copyProject, heckler } from '../support/heckler';

test('every harm to a reply is a question, though the test checks nothing', async () => {
  const { code, json } = await heckler(copyProject('test/fixtures/replies'), ['run', '--json']);
  const harms = json.executions
    .slice(1)
    .map(({ faults: [{ operation }], harm, verdict }) => [operation.slice(5), harm ?? verdict]);
  expect(Object.fromEntries(harms)).toEqual({
    accepted: 'wrong-reply',
    redirect: 'wrong-reply',
    cookie: 'wrong-reply',
    token: 'wrong-reply',
    renewal: 'wrong-reply',
    'big-integer': 'wrong-reply',
    items: 'wrong-reply',
    'long-zipped': 'wrong-reply',
    picture: 'wrong-reply',
    fresh: 'recovered',
    page: 'recovered',
    ignored: 'recovered',
  });
  expect(code).toBe(3);
  expect(new Set(json.questions.map(({ text }) => text)).size).toBe(9);
});
