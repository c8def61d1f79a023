import { contentOfReply } from '../../../controller/analysis/outcome/history/reply-content';

const bodyOf = (body, type) =>
  contentOfReply({} as never, { body, headers: [['Content-Type', type]] } as never).body;

test.each(['8692e20215', '1234567890', '8f92c20215'])('the token %s stays text', (token) => {
  expect(bodyOf(token, 'text/html; charset=UTF-8')).toBe(token);
});

test('a count, and any number in a reply of JSON, is a number', () => {
  expect(bodyOf('42', 'text/plain')).toBe(42);
  expect(bodyOf('1234567890', 'application/json')).toBe(1234567890);
});
