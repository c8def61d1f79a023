import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { test } from 'node:test';
import { firstMail } from '../fakes/inbox.mjs';

const DIRECTUS = 'http://127.0.0.1:22130';
const MAIL = 'http://127.0.0.1:22131';
const ADMIN = { email: 'admin@example.com', password: 'the-admins-password' };

/** Gives a function that sends a request and returns the reply's `data`, or its text if not JSON. */
const clientWith = (headers) => async (method, path, content) => {
  const isJson = content !== undefined && !(content instanceof FormData);
  const response = await fetch(DIRECTUS + path, {
    method,
    headers: { ...headers, ...(isJson && { 'content-type': 'application/json' }) },
    body: isJson ? JSON.stringify(content) : content,
  });
  const text = await response.text();
  assert.ok(response.ok, `${method} ${path} gave ${response.status}: ${text}`);
  return response.headers.get('content-type')?.includes('json') ? JSON.parse(text).data : text;
};

const visitor = clientWith({});

async function logIn(credentials) {
  const { access_token: token } = await visitor('POST', '/auth/login', credentials);
  return clientWith({ authorization: `Bearer ${token}` });
}

test('an article is drafted and published', async () => {
  const admin = await logIn(ADMIN);
  const draft = await admin('POST', '/items/articles', { title: 'Opening hours' });
  assert.equal(draft.status, 'draft');
  await admin('PATCH', `/items/articles/${draft.id}`, { status: 'published' });
  const article = await admin('GET', `/items/articles/${draft.id}`);
  assert.deepEqual(article, { ...draft, status: 'published' });
});

async function upload(admin, text) {
  const form = new FormData();
  form.append('file', new Blob([text], { type: 'text/plain' }), 'menu.txt');
  return admin('POST', '/files', form);
}

test('an uploaded file can be downloaded', async () => {
  const admin = await logIn(ADMIN);
  const { id } = await upload(admin, 'Soup of the day');
  assert.equal(await admin('GET', `/assets/${id}`), 'Soup of the day');
});

test('a deleted file leaves the library', async () => {
  const admin = await logIn(ADMIN);
  const { id } = await upload(admin, 'Last week');
  await admin('DELETE', `/files/${id}`);
  assert.deepEqual(await admin('GET', `/files?filter[id][_eq]=${id}`), []);
});

test('an invited colleague chooses a password and logs in', async () => {
  const admin = await logIn(ADMIN);
  const { role } = await admin('GET', '/users/me?fields=role');
  const colleague = { email: `${randomUUID()}@example.com`, password: 'a-colleagues-password' };
  await admin('POST', '/users/invite', { email: colleague.email, role });
  const { body } = await firstMail(MAIL, colleague.email);
  const [, token] = /accept-invite\?token=([\w.-]+)/.exec(body);
  await visitor('POST', '/users/invite/accept', { token, password: colleague.password });
  const asColleague = await logIn(colleague);
  assert.deepEqual(await asColleague('GET', '/users/me?fields=email'), { email: colleague.email });
});
