import fc from 'fast-check';
import { apiCallOf, bodyMayNameCall } from '../../proxy/protocols/http/apis';

type Fields = Record<string, string>;

const callOf = (body: unknown, headers: Fields = {}, query = '') =>
  apiCallOf({
    header: (name) => headers[name],
    query,
    body: typeof body === 'string' ? body : JSON.stringify(body),
  });
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const TWO = 'query A { a } mutation B { b }';
const PERSISTED = { operationName: 'Cart', extensions: { persistedQuery: { version: 1 } } };

test.each<[string, boolean | undefined, Parameters<typeof callOf>]>([
  ['query Stock', false, [{ query: '# mutation\nquery Stock($a: ID) { left }' }]],
  ['query user+cart', false, [{ query: '{ me: user { id } cart }', operationName: null }]],
  ['mutation B', true, [{ query: TWO, operationName: 'B' }]],
  ['mutation a+P', true, [[{ query: '{ a }' }, { query: 'mutation P { p }' }]]],
  ['mutation pay', true, ['mutation { pay }', { 'content-type': 'application/graphql' }]],
  ['query A', false, ['', {}, `query=${encodeURIComponent(TWO)}&operationName=A`]],
  ['operation Cart', undefined, [PERSISTED]],
  ['tools/call', undefined, [{ jsonrpc: '2.0', id: 1, method: 'tools/call' }]],
  ['PutItem', true, [{}, { 'x-amz-target': 'DynamoDB_20120810.PutItem' }]],
  ['BatchGetItem', false, [{}, { 'x-amz-target': 'DynamoDB_20120810.BatchGetItem' }]],
  ['Publish', true, ['Action=Publish&Version=2010-03-31&Message=hi', FORM]],
  ['Charge', undefined, ['<a/>', { soapaction: '"http://pay.example/v1/Charge"' }]],
  ['Charge', undefined, ['', { 'content-type': 'application/soap+xml; action="urn:Charge"' }]],
  ['Refund', undefined, ['<s:Body>\n<p:Refund/></s:Body>', { soapaction: '""' }]],
])('names %s, with write %s', (name, write, request) => {
  const call = callOf(...request);
  expect([call?.name, call?.write]).toEqual([name, write]);
});

test.each<Parameters<typeof callOf>>([
  [{ query: 'red shoes' }, {}, ''],
  [{ query: { match_all: {} } }, {}, ''],
  [{ method: 'card', note: 'jsonrpc' }, {}, ''],
  ['Action=delete', FORM, 'query=shoes'],
])('leaves %j to its method and path', (body, headers, query) => {
  expect(callOf(body, headers, query)).toBeNull();
});

test('a reply fails by its errors only when nothing came of the call', () => {
  const failed = (request: object, reply: object) =>
    callOf(request)?.reportsFailure?.(JSON.stringify(reply));
  const errors = [{ message: 'no' }];
  expect(failed({ query: '{ a }' }, { errors, data: { a: null } })).toBe(true);
  expect(failed({ query: '{ a }' }, { errors, data: { a: 1 } })).toBe(false);
  expect(failed({ jsonrpc: '2.0', method: 'a' }, { error: { code: 1 } })).toBe(true);
  expect(failed({ jsonrpc: '2.0', method: 'a' }, { error: null, result: 1 })).toBe(false);
});

test('only a small body, or one sent to a path that suggests an API, is waited for', () => {
  const waits = (operation: string, fields: Fields) =>
    bodyMayNameCall(operation, (name) => ({ 'content-type': 'application/json', ...fields })[name]);
  expect(waits('POST /', { 'content-length': '90' })).toBe(true);
  expect(waits('POST /graphql', {})).toBe(true);
  expect(waits('POST /uploads', {})).toBe(false);
  expect(waits('POST /', { 'content-length': '9000000' })).toBe(false);
});

test('no body makes a namer throw', () => {
  const key = fc.constantFrom('query', 'operationName', 'extensions', 'jsonrpc', 'method');
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom(TWO, '{', PERSISTED.extensions));
  fc.assert(
    fc.property(fc.array(fc.dictionary(key, value), { maxLength: 2 }), (batch) => {
      expect(() => callOf(batch)?.reportsFailure?.(JSON.stringify(batch))).not.toThrow();
    }),
    { seed: 15, numRuns: 300 },
  );
});
