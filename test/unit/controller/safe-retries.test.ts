import { isSafeToRetry } from '../../../controller/analysis/outcome/history/repeats';
import { RedisRequest } from '../../../proxy/protocols/redis/evidence';

test.each([
  ['SET seen yes EX 30', true],
  ['SET reset:token:17 abc', true],
  ['SET lock held NX', false],
  ['SETNX lock held', false],
  ['SET seen yes GET', false],
  ['SET lock:token:17 abc NX EX 30', false],
  ['SET lock:17 token NX', false],
  ['INCR visits', false],
])('%s is safe to retry: %s', (text, isSafe) => {
  const words = text.split(' ');
  const request = new RedisRequest().add(words, 0, null);
  expect(isSafeToRetry({ ...request.head(words[0]), request: request.capture(words[0]) })).toBe(
    isSafe,
  );
});

test.each([
  ['PayPal-Request-Id', true],
  ['X-Request-Id', false],
])('a POST with a %s is safe to retry: %s', (header, isSafe) => {
  const request = { headers: [[header, 'a1']], body: '' };
  expect(isSafeToRetry({ protocol: 'http', operation: 'POST /pay', request })).toBe(isSafe);
});
