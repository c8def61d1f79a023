import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { barriersIn, CHROMIUM, useBrowser } from '../support/browser';
import { until } from '../support/heckler';
import { CHARGE, executionOf, kiosk, TEXT } from '../support/kiosk';
import { describeWith } from '../support/requires';
import { startView } from '../support/view';

// Two look-ups are made for the first customer only. A failed charge is clean, and a failed text is lost.
describeWith([CHROMIUM, 'curl'], 'one sitting in the page', () => {
  const openPage = useBrowser();
  let app, view, run, refused, lost;
  beforeAll(async () => {
    app = kiosk();
    const once = (path) => ({ to: 'RELAY', path, onRequests: [1] });
    app.steps([once('/rates'), once('/terms'), CHARGE, TEXT], []);
    run = await app.json('run', ['--faults', 'error,reset', '--no-prune']);
    [refused, lost] = ['bank error', 'phone error'].map((plan) => executionOf(run, plan));
    view = await startView(app.root);
  });
  afterEach(() => rmSync(join(app.root, 'heckler'), { recursive: true, force: true }));
  afterAll(() => view?.stop());

  async function open(place = '', options = {}) {
    const page = await openPage(view.link, options);
    await page.getByRole('heading', { level: 1 }).waitFor();
    await page.goto(`${view.origin}/#/${place}`);
    return page;
  }
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const decide = (...args) => app.json('decide', [...args, '--reason', 'an example', '--by', 'QA']);

  test('goes from the policy to the blind spots, which are answered together, to the harms', async () => {
    const page = await open('', { width: 480 });
    const form = page.locator('section', { hasText: 'Blind spots' });
    await form.getByRole('checkbox', { name: /POST \/terms/ }).uncheck();
    expect(await page.getByRole('main').innerText()).toMatch(
      /one answer closes[^]*Blind spots[^]*Open questions/,
    );
    expect(await barriersIn(page)).toEqual([]);
    await form.getByRole('radio', { name: /^Allow/ }).check();
    await form.getByLabel('Reason').fill('It is cached');
    await press(page, 'Answer 1 of 2');
    await form.getByText('POST /rates').waitFor({ state: 'detached' });
    expect(readdirSync(join(app.root, 'heckler', 'blind-spots'))).toEqual([
      expect.stringContaining('rates'),
    ]);
  });

  test('makes an exception to a policy, and says how far a change of it would reach', async () => {
    const { decision } = await decide('--harm', 'clean-failure', 'allow');
    const page = await open(`execution/${refused.id}`);
    await press(page, 'Change the policy');
    await page.getByText('This is a policy. It settles').waitFor();
    await press(page, 'Make an exception');
    await page.getByLabel('Reason').fill('Not at checkout');
    await press(page, 'Forbid this outcome only');
    await page.locator('blockquote', { hasText: 'Not at checkout' }).waitFor();
    expect((await app.json('show', [refused.id])).execution.verdict).toBe('forbidden');
    expect((await decide(decision.id, 'allow')).decision.policy).toBe(true);
  });

  test('starts a change from the old answer and its author, and confirms it', async () => {
    await decide(lost.question, 'forbid');
    const page = await open('decisions');
    await press(page, 'Change');
    expect(await page.getByLabel('Reason').inputValue()).toBe('an example');
    await page.getByRole('radio', { name: /^Allow/ }).check();
    await press(page, 'Record the new answer');
    await page.locator(':focus', { hasText: /^The new answer is recorded/ }).waitFor();
    expect((await app.json('show', [lost.id])).decision).toMatchObject({
      answer: 'allow',
      by: 'QA',
    });
  });

  test('keeps the worst harm in the headline after a lesser one is forbidden', async () => {
    const page = await open();
    await decide(refused.question, 'forbid');
    await page.getByRole('heading', { name: 'Findings' }).waitFor();
    expect(await page.locator('.lead').innerText()).toMatch(/^Silent loss/);
  });

  test("says so when a colleague's answer alters an open form, or closes it", async () => {
    const page = await open(`question/${lost.question}`);
    await page.getByLabel('Reason').fill('Half a tho');
    await decide(lost.question, 'forbid', '--only', 'reset');
    await page.getByText('someone has answered for 1 fault').waitFor();
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a tho');
    await decide(lost.question, 'forbid');
    await page.getByText(/QA answered it while you were writing.*Half a tho/).waitFor();
  });

  test('names the request in coverage, finds it in a search, and shows a linked filter', async () => {
    const { request } = lost.faults[0];
    const page = await open('coverage');
    await page.getByRole('rowheader', { name: `POST /texts for ${request}` }).waitFor();
    await page.goto(`${view.origin}/#/plans?service=bank&search=${encodeURIComponent(request)}`);
    const hasRows = (count) => until(async () => (await page.locator('a.row').count()) === count);
    await hasRows(2);
    await page.getByRole('button', { name: 'Calls to: bank' }).click();
    await hasRows(4);
  });

  test('returns to the place in a list', async () => {
    const page = await open('plans');
    await page.setViewportSize({ width: 480, height: 300 });
    const last = page.locator('a.row').last();
    await last.scrollIntoViewIfNeeded();
    const place = await page.evaluate('scrollY');
    expect(place).toBeGreaterThan(0);
    await last.dispatchEvent('click');
    await page.getByRole('heading', { name: 'Replay' }).waitFor();
    await page.goBack();
    await page.waitForFunction((y) => globalThis.scrollY === y, place);
  });

  test('reports the search, and not a later replay that passes', async () => {
    await app.json('replay', ['healthy']);
    expect((await app.json('report')).status).toBe('needs-decision');
  });
});
