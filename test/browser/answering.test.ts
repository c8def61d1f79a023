import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { barriersIn, CHROMIUM, useBrowser } from '../support/browser';
import { until } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT } from '../support/kiosk';
import { describeWith } from '../support/requires';
import { startView } from '../support/view';

// One run, in which a failed charge fails the test, a text is tried twice, and a look-up is not faulted.
describeWith([CHROMIUM, 'curl'], 'the live page', () => {
  const openPage = useBrowser();
  let app, view, run, refused, cut, folder;
  beforeAll(async () => {
    app = kiosk();
    app.steps([{ ...TEXT, path: '/lookups' }, CHARGE, { ...TEXT, tries: 2 }]);
    app.configure({ operations: ['POST /charges', 'POST /texts'], maxFaults: 2, prune: false });
    run = await app.json('run', ['--faults', 'error,reset', '--', 'sh', 'buy.sh', '--fail']);
    [refused, cut] = ['bank error', 'bank reset'].map((plan) => executionOf(run, plan));
    folder = join(app.root, 'heckler', 'decisions');
    view = await startView(app.root);
  });
  afterEach(() => rmSync(folder, { recursive: true, force: true }));
  afterAll(() => view?.stop());

  async function open(place = '') {
    const page = await openPage(view.link);
    await page.getByRole('heading', { level: 1 }).waitFor();
    await page.goto(`${view.origin}/#/${place}`);
    return page;
  }
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (page, name) => page.getByRole('link', { name }).first().click();
  const tick = (page, name) => page.getByRole('checkbox', { name, exact: true });
  const heading = (page, name) => page.getByRole('heading', { level: 1, name }).waitFor();
  const decide = (...args) => app.json('decide', [...args, '--reason', 'a scripted example']);
  const current = () => app.json('questions');
  async function answer(page, choice, reason) {
    await page.getByRole('radio', { name: choice }).check();
    await page.getByLabel('Reason').fill(reason);
  }

  test('leads with the worst harm in words, under titles that all differ', async () => {
    const page = await open();
    expect(await page.locator('.lead').innerText()).toBe(run.questions[0].text);
    expect(run.questions[0].harm).toBe('half-done');
    const titles = await page.locator('a.row[href^="#/question"] strong').allInnerTexts();
    expect(titles).toEqual([...new Set(run.questions.map(({ text }) => text))]);
  });

  test('answers for the fault that was being viewed, and offers the others', async () => {
    const page = await open(`execution/${cut.id}`);
    await follow(page, 'Decide on this outcome');
    expect(await page.getByLabel('Execution').inputValue()).toBe(cut.id);
    expect([await tick(page, 'error').isChecked(), await tick(page, 'reset').isChecked()]).toEqual([
      false,
      true,
    ]);
    expect(await barriersIn(page)).toEqual([]);
    await answer(page, /^Forbid/, 'Only this one');
    await press(page, 'Record the decision');
    await heading(page, 'Decision recorded');
    expect((await current()).questions[0].executions).toEqual([refused.id]);
  });

  test('never records a fault that was not ticked, when the ticked one is answered elsewhere', async () => {
    const page = await open(`question/${cut.question}`);
    await answer(page, /^Allow/, 'Only a cut');
    await tick(page, 'error').uncheck();
    await decide(cut.question, 'forbid', '--only', 'reset');
    await tick(page, 'reset').waitFor({ state: 'detached' });
    await press(page, 'Record the decision');
    expect(await page.getByRole('alert').innerText()).toContain('Tick at least one');
    expect(readdirSync(folder)).toHaveLength(1);
  });

  test('narrows an answer to a call by ticks, in its own words for the call', async () => {
    const { id, executions } = run.questions.find(({ harm }) => harm === 'silent-loss');
    const page = await open(`question/${id}`);
    await press(page, 'Tick none');
    await page
      .getByRole('group', { name: 'kiosk → phone POST /texts' })
      .getByRole('checkbox')
      .first()
      .check();
    await answer(page, /^Allow/, 'Just this');
    await press(page, 'Record the decision');
    await heading(page, 'Decision recorded');
    const rest = (await current()).questions.find((question) => question.id === id);
    expect(rest.executions).toEqual(executions.slice(1));
  });

  test('keeps a half-written answer while the reader looks elsewhere', async () => {
    const page = await open(`question/${cut.question}`);
    await answer(page, /^Forbid/, 'Half a tho');
    await follow(page, 'Open the execution');
    await page.getByRole('heading', { name: 'Replay' }).waitFor();
    await page.goBack();
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a tho');
    expect(await page.getByRole('radio', { name: /^Forbid/ }).isChecked()).toBe(true);
  });

  test("shows a question's answer at its link, where it can be changed and taken back", async () => {
    await decide(cut.question, 'forbid');
    const page = await open(`question/${cut.question}`);
    await heading(page, 'This question has been answered');
    await press(page, 'Change');
    await answer(page, /^Allow/, 'On second thoughts');
    await press(page, 'Record the new answer');
    await page.locator('blockquote', { hasText: 'On second thoughts' }).waitFor();
    expect(readFileSync(join(folder, readdirSync(folder)[0]), 'utf8')).toContain('answer: allow');

    await press(page, 'Take back');
    await press(page, 'Delete the decision');
    await heading(page, run.questions[0].text);
    expect(readdirSync(folder)).toEqual([]);
  });

  test('does not show what an old answer implied once the answer is edited by hand', async () => {
    const { decision } = await decide(cut.question, 'forbid');
    const page = await open('decisions');
    await page.getByText('The app must change').waitFor();
    const file = join(app.root, decision.file);
    writeFileSync(file, readFileSync(file, 'utf8').replace('answer: forbid', 'answer: allow'));
    await page.getByText('edited by hand').waitFor();
    expect(await page.getByRole('main').innerText()).not.toContain('The app must change');
  });

  test('lists undecided failures among the retained cases', async () => {
    const page = await open('decisions');
    await follow(page, /Failed.*reset.*POST \/charges/);
    expect(page.url()).toContain(cut.id);
  });

  test('shows calls outside the bound, and names both faults behind a cell for two', async () => {
    const page = await open('coverage');
    await page.getByRole('row', { name: /POST \/lookups for POST \/buy Not faulted/ }).waitFor();
    await press(page, '2 faults');
    await page
      .getByRole('row', { name: /POST \/texts/ })
      .last()
      .getByRole('link')
      .last()
      .click();
    await heading(page, 'Executions');
    const plans = await page.locator('a.row').allInnerTexts();
    expect(plans.map((plan) => plan.match(/^(error|reset)(?= on)/gm).join())).toEqual([
      'error,reset',
      'reset,reset',
    ]);
  });

  test('narrows a search with each word, and keeps it on the way back', async () => {
    const page = await open('plans');
    const rows = page.locator('a.row');
    const search = async (text, count) => {
      await page.getByLabel('Search').fill(text);
      await until(
        async () => (await rows.count()) === count,
        `${count} rows for "${text}"`,
        20_000,
      );
    };
    await search('charge', 2);
    await search('charge error', 1);
    await rows.click();
    await page.getByRole('heading', { name: 'Replay' }).waitFor();
    await page.goBack();
    expect(await page.getByLabel('Search').inputValue()).toBe('charge error');
    expect(await rows.count()).toBe(1);
  });

  test('shows nothing to a reader who lacks the token', async () => {
    const page = await openPage(`${view.origin}/#/execution/${cut.id}`);
    await page.getByText('Open the whole link').first().waitFor();
    expect(await page.locator('body').innerText()).not.toContain('/charges');
    for (const path of ['run', 'run/change', `run/executions/${cut.id}`])
      expect((await fetch(`${view.origin}/v1/${path}`)).status).toBe(401);
  });

  test('drops its errors when the server is back', async () => {
    const page = await open('plans');
    await view.stop();
    await page.getByRole('alert').waitFor();
    await follow(page, /reset on kiosk → bank/);
    await until(async () => (await page.getByText('no longer answers').count()) === 2);
    view = await startView(app.root, ['--port', new URL(view.origin).port]);
    // The new server has a new token, which the page takes from its link.
    await page.goto(`${page.url()}?token=${view.token}`);
    await page.getByRole('figure', { name: 'With the fault' }).waitFor();
    expect(await page.getByText('no longer answers').count()).toBe(0);
  });
});

describeWith([CHROMIUM, 'curl'], 'the offer of a policy', () => {
  const open = useBrowser();

  test('comes before the questions, and closes only clean failures once it is accepted', async () => {
    const app = kiosk();
    await app.json('run');
    const view = await startView(app.root);
    try {
      const page = await open(view.link);
      await page.getByText('one answer closes 1 question').click();
      await page.getByLabel('Reason').fill('The customer can try again');
      await page.getByRole('button', { name: /^Allow every such error/ }).click();
      await page.getByText(/^Clean failure/).waitFor({ state: 'detached' });
      const { questions } = await app.json('questions');
      expect(questions.map(({ harm }) => harm)).toEqual(['silent-loss']);
    } finally {
      await view.stop();
    }
  });
});
