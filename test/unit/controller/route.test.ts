import { routeOf } from '../../../controller/analysis/identity/route';

test.each([
  ['POST /', { 'query.page': '2', 'query.route': '/v2/posts/17' }, 'POST /v2/posts/:id'],
  ['GET /index.php', { 'query.r': 'site/contact' }, 'GET site/contact'],
  ['POST /ajax.php', { 'body.action': 'upload' }, 'POST /ajax.php (upload)'],
  ['POST /login', { 'query.next': '/account' }, undefined],
  ['GET /', { 'query.s': 'teapot' }, undefined],
])('%s with %j is told as %s', (operation, content, route) => {
  expect(routeOf(operation, content)).toBe(route);
});
