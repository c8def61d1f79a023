import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { test } from 'node:test';
import { firstMail } from '../fakes/inbox.mjs';

const REDMINE = 'http://127.0.0.1:22120';
const MAIL = 'http://127.0.0.1:22121';
// The ids of Redmine's default data.
const DEVELOPER_ROLE = 4;
const CLOSED_STATUS = 5;
const DEVELOPMENT_ACTIVITY = 9;

/** Gives a function that sends JSON, or the bytes of a file, to the REST API as this user. */
const clientOf = (login, password) => async (method, path, content) => {
  const isFile = Buffer.isBuffer(content);
  const response = await fetch(REDMINE + path, {
    method,
    headers: {
      authorization: `Basic ${btoa(`${login}:${password}`)}`,
      'content-type': isFile ? 'application/octet-stream' : 'application/json',
    },
    body: isFile ? content : JSON.stringify(content),
  });
  assert.ok(response.ok, `${method} ${path} gave ${response.status}`);
  return response.status === 204 ? undefined : response.json();
};

const admin = clientOf('admin', 'the-admins-password');
const manager = clientOf('manager', 'the-managers-password');

async function report(fields) {
  const issue = { project_id: 'website', subject: 'The footer overlaps the form', ...fields };
  return (await manager('POST', '/issues.json', { issue })).issue;
}

test('a new developer is told of the issue that is assigned to them', async () => {
  const login = `developer-${randomBytes(4).toString('hex')}`;
  const mail = `${login}@tracker.test`;
  const { user } = await admin('POST', '/users.json', {
    user: { login, mail, firstname: 'New', lastname: 'Developer', generate_password: true },
  });
  await manager('POST', '/projects/website/memberships.json', {
    membership: { user_id: user.id, role_ids: [DEVELOPER_ROLE] },
  });
  const issue = await report({ assigned_to_id: user.id });
  const { subject } = await firstMail(MAIL, mail);
  assert.ok(subject.includes(`#${issue.id}`), subject);
});

test('an issue is closed with a note', async () => {
  const { id } = await report();
  const notes = 'Fixed in the stylesheet.';
  await manager('PUT', `/issues/${id}.json`, { issue: { status_id: CLOSED_STATUS, notes } });
  const { issue } = await manager('GET', `/issues/${id}.json?include=journals`);
  assert.equal(issue.status.name, 'Closed');
  assert.equal(issue.journals.at(-1).notes, notes);
});

test('a log file is attached to an issue', async () => {
  const log = Buffer.from('The form was drawn twice.\n');
  const { upload } = await manager('POST', '/uploads.json?filename=browser.log', log);
  const { id } = await report({ uploads: [{ token: upload.token }] });
  const { issue } = await manager('GET', `/issues/${id}.json?include=attachments`);
  assert.deepEqual(
    issue.attachments.map(({ filename, filesize }) => ({ filename, filesize })),
    [{ filename: 'browser.log', filesize: log.length }],
  );
});

test('time is logged on an issue', async () => {
  const { id } = await report();
  await manager('POST', '/time_entries.json', {
    time_entry: { issue_id: id, hours: 1.5, activity_id: DEVELOPMENT_ACTIVITY },
  });
  const { issue } = await manager('GET', `/issues/${id}.json`);
  assert.equal(issue.spent_hours, 1.5);
});
