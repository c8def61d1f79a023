const { randomBytes } = require('node:crypto');
const { join } = require('node:path');
const { createReadStream } = require('node:fs');
const { expect, test } = require('@playwright/test');

const EDITOR = { log: 'editor', pwd: 'the-editors-password' };

const suffix = () => randomBytes(4).toString('hex');

/** Logs in, and returns a function that creates a resource through the REST API. */
async function asEditor(request) {
  const login = await request.post('/wp-login.php', { form: EDITOR, maxRedirects: 0 });
  expect(login.status()).toBe(302);
  const nonce = await request.get('/wp-admin/admin-ajax.php?action=rest-nonce');
  const headers = { 'x-wp-nonce': await nonce.text() };
  return async function create(resource, content) {
    const response = await request.post(`/?rest_route=/wp/v2/${resource}`, { headers, ...content });
    expect(response.status()).toBe(201);
    return response.json();
  };
}

test('the editor logs in', async ({ page }) => {
  await page.goto('/wp-login.php?redirect_to=/wp-admin/profile.php');
  // The form moves the focus a moment after it loads, which would interrupt the typing.
  const name = page.getByLabel('Username or Email Address');
  await expect(name).toBeFocused();
  await name.fill(EDITOR.log);
  await page.getByLabel('Password', { exact: true }).fill(EDITOR.pwd);
  await page.getByRole('button', { name: 'Log In' }).click();
  await expect(page.getByRole('heading', { name: 'Profile', level: 1 })).toBeVisible();
});

test('a reader leaves a comment', async ({ page }) => {
  const comment = `Thanks for writing this ${suffix()}`;
  await page.goto('/?p=1');
  await page.locator('#comment').fill(comment);
  await page.locator('#author').fill('A reader');
  await page.locator('#email').fill('reader@readers.test');
  await page.getByRole('button', { name: 'Post Comment' }).click();
  await expect(page.getByText(comment)).toBeVisible();
});

test('the editor publishes a tagged post', async ({ request }) => {
  const create = await asEditor(request);
  const tag = await create('tags', { data: { name: `birds-${suffix()}` } });
  const post = await create('posts', {
    data: { title: 'First swallow', content: 'Seen today.', status: 'publish', tags: [tag.id] },
  });
  expect(post).toMatchObject({ status: 'publish', tags: [tag.id] });
});

test('the editor uploads a picture', async ({ request }) => {
  const create = await asEditor(request);
  const file = createReadStream(join(__dirname, 'swallow.png'));
  const picture = await create('media', { multipart: { file } });
  await expect(await request.get(picture.source_url)).toBeOK();
});
