import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { MARKUP, SECRETS } from '../fixtures/unruly/planted';
import { CHROMIUM, useBrowser } from '../support/browser';
import { copyProject, heckler } from '../support/heckler';
import { readMarkdown, readXml } from '../support/rendered';
import { describeWith } from '../support/requires';

const RAW_CONTROL = /(?![\t\n])[\p{Cc}\p{Bidi_Control}]/u;

let project, run, result;
const read = (file) => readFileSync(join(project, file), 'utf8');

beforeAll(async () => {
  project = copyProject('test/fixtures/unruly');
  run = await heckler(
    project,
    ['run', '--mode', 'local', '--junit', 'junit.xml', '--markdown', 'summary.md'],
    { env: { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: join(project, 'step.md') } },
  );
  expect(run).toMatchObject({ code: 1 });
  await heckler(project, ['report', '--out', 'report.html']);
  result = JSON.parse(/id="result">(.*?)<\/script>/.exec(read('report.html'))[1]);
});

describe('markup, control characters and escape sequences from an app', () => {
  test('stay text in the terminal', async () => {
    const [{ id, executions }] = result.questions;
    const others = [['questions'], ['show', id], ['show', executions[0]], ['summary']];
    const printed = [run, ...(await Promise.all(others.map((args) => heckler(project, args))))];
    for (const { stdout, stderr } of printed) {
      expect(stdout + stderr).not.toMatch(RAW_CONTROL);
      expect(stdout + stderr).not.toMatch(/^\s*::error::planted/m);
    }
    expect(run.stdout).toContain('<b>bold</b>');
  });

  test('stay text in JUnit', () => {
    const { elements, text } = readXml(read('junit.xml'));
    expect(elements.filter((name) => name === 'failure').length).toBeGreaterThanOrEqual(2);
    expect(elements).not.toContain('b');
    expect(text).toContain(`${MARKUP} \\x1b[31mred`);
  });

  test('stay text in the job summary and in annotations', () => {
    const { elements, text } = readMarkdown(read('summary.md'));
    for (const element of ['a', 'b', 'img', 'strong']) expect(elements).not.toContain(element);
    expect(text).toContain(`${MARKUP} \\x1b[31mred`);
    expect(read('step.md')).toBe(read('summary.md'));
    expect(run.stdout + run.stderr).toMatch(
      /^::error title=Heckler - Surviving control::.*<b>bold/m,
    );
  });
});

describeWith([CHROMIUM], 'the same text in the page', () => {
  const open = useBrowser();

  test('stays text in sentences, bodies, headers, logs and test output', async () => {
    const { id } = result.executions.find(({ faults }) => faults[0]?.kind === 'reply-lost');
    const page = await open(`${pathToFileURL(join(project, 'report.html'))}#/execution/${id}`);
    await page.getByRole('button', { name: /reply-lost/ }).click();
    const section = (name) =>
      page.locator('section', { has: page.getByRole('heading', { name }) }).last();

    for (const name of ['Test output', 'Service logs', 'What back really answered']) {
      expect(await section(name).textContent()).toContain(`${MARKUP} \\x1b[31mred`);
    }
    expect(await section('Request').textContent()).toContain(`x-note: ${MARKUP}`);
    expect(await page.locator('#page').textContent()).not.toMatch(RAW_CONTROL);
    expect(await page.locator('img, b:text("bold")').count()).toBe(0);
  });
});

test('no planted secret is in a report, in the output or in .heckler/', () => {
  const stored = readdirSync(join(project, '.heckler'), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => [name, readFileSync(join(parentPath, name), 'utf8')]);
  const reports = ['report.html', 'junit.xml', 'summary.md'].map((name) => [name, read(name)]);
  const leaks = [...stored, ...reports, ['output', run.stdout + run.stderr]].flatMap(
    ([name, text]) =>
      Object.values(SECRETS)
        .filter((secret) => text.includes(secret))
        .map((secret) => `${secret} in ${name}`),
  );
  expect(leaks).toEqual([]);
  // The search above means something only while evidence is kept as plain text.
  expect(stored.some(([, text]) => text.includes('access_token=[redacted]'))).toBe(true);
  expect(read('report.html')).toContain('access_token=[redacted]');
});
