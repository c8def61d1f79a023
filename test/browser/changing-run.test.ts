// One real run gives the executions. Each test stores some of them again, as a run in progress does.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { lastRun, openRun } from '../../controller/app/judged-runs';
import { readDecisions } from '../../controller/store/decisions';
import { StoredRun } from '../../controller/store/runs';
import { CHROMIUM, useBrowser } from '../support/browser';
import { until } from '../support/heckler';
import { executionOf, kiosk } from '../support/kiosk';
import { describeWith } from '../support/requires';
import { startView } from '../support/view';

describeWith([CHROMIUM, 'curl'], 'the page of a run that goes on', () => {
  const openPage = useBrowser();
  let app, view, result, real;
  beforeAll(async () => {
    app = kiosk();
    result = await app.json('run', ['--faults', 'error,reset']);
    real = lastRun(app.root);
    view = await startView(app.root);
  });
  afterEach(() => rmSync(join(app.root, 'heckler'), { recursive: true, force: true }));
  afterAll(() => view?.stop());

  const finished = (id) => ({ execution: real.executions.get(id), evidence: real.evidence(id) });
  const ran = (plan) => structuredClone(finished(executionOf(result, plan).id));
  function runOf(...executions) {
    const run = StoredRun.create(app.root, real.header, finished('healthy'));
    for (const one of executions) run.add(one);
    return run;
  }
  async function open(place = '') {
    const page = await openPage(view.link);
    await page.getByRole('heading', { level: 1, name: 'Running' }).waitFor();
    await page.goto(`${view.origin}/#/${place}`);
    return page;
  }
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const heading = (page, name) => page.getByRole('heading', { level: 1, name }).waitFor();
  const answers = () => readDecisions(app.root).map(({ answer }) => answer);

  /** A refused charge is a 502, and here a cut one is a 400: two outcomes, with one cause. */
  function twoOutcomes() {
    const cut = ran('bank reset');
    Object.assign(cut.execution.outcome.requests[0], { got: 'client-error', status: '400' });
    runOf(ran('bank error'), cut);
    const { questions, executions } = openRun(app.root).result;
    expect(questions).toMatchObject([{ kinds: ['error', 'reset'] }]);
    expect(new Set(executions.map(({ outcome }) => outcome)).size).toBe(3);
    const own = executions.find(({ outcome }) => outcome === questions[0].id);
    return { id: questions[0].id, ownKind: own.faults[0].kind };
  }

  test('shows questions as they arrive, and ticks no fault that came after the form was opened', async () => {
    const run = runOf(ran('bank error'));
    const page = await open();
    await page.getByRole('heading', { name: 'Open questions 1' }).waitFor();
    run.add(ran('phone error'));
    await page.getByRole('link', { name: /^Silent loss.*Test passed/ }).click();
    await page.getByRole('radio', { name: /^Forbid/ }).check();
    await page.getByLabel('Reason').fill('Texts matter');

    run.add(ran('phone reset'));
    await page.getByText('it has gained 1 fault, which you have not ticked').waitFor();
    await press(page, 'Record the decision');
    await heading(page, 'Decision recorded');
    expect(readDecisions(app.root)).toMatchObject([{ cases: [{ plan: [{ kind: 'error' }] }] }]);
  });

  test('shows the new evidence of an execution that is redone while it is open', async () => {
    const again = ran('bank error');
    const run = runOf(ran('bank error'));
    const page = await open(`execution/${again.execution.id}`);
    await page.getByRole('heading', { name: 'Test output' }).waitFor();
    again.execution.durationMs++;
    again.evidence.testOutput = 'On a restarted stack';
    run.add(again);
    await page.getByText('On a restarted stack').waitFor();
  });

  test("does not mark a recovered execution's reply as changed", async () => {
    const recovered = ran('phone error');
    recovered.execution.outcome = real.healthy.outcome;
    recovered.execution.calls[0].replyDigest = 'with another id';
    runOf(recovered);
    const page = await open(`execution/${recovered.execution.id}`);
    const figure = page.getByRole('figure', { name: 'With the fault' });
    expect(await figure.getByRole('button', { name: /^POST \/buy/ }).textContent()).toMatch(/200$/);
  });

  test('answers a question with two outcomes at once, and changes and takes back both', async () => {
    const page = await open(`question/${twoOutcomes().id}`);
    await page.getByRole('radio', { name: /^Forbid/ }).check();
    await page.getByLabel('Reason').fill('Not at checkout');
    let save;
    const saving = new Promise((resolve) => (save = resolve));
    await page.route('**/v1/decisions', (route) => saving.then(() => route.continue()));
    await press(page, 'Record the decision');
    await page.getByRole('button', { name: 'Saving…' }).waitFor();
    save();
    await page.locator(':focus', { hasText: /^Decision recorded$/ }).waitFor();
    expect(answers()).toEqual(['forbid', 'forbid']);

    const first = page.locator('.card').first();
    const advice = page.getByText('The test passes with this outcome');
    await advice.waitFor();
    await press(first, 'Change');
    await first.getByRole('radio', { name: /^Allow/ }).check();
    await press(first, 'Record the new answer');
    await advice.waitFor({ state: 'detached' });
    expect(answers()).toEqual(['allow', 'allow']);

    await press(first, 'Take back');
    await press(first, 'Delete the decision');
    await page.getByRole('heading', { name: 'Your decision' }).waitFor();
    await until(() => answers().length === 0);
  });

  test('keeps a draft when a partial answer gives its question another id', async () => {
    const { id, ownKind } = twoOutcomes();
    const page = await open(`question/${id}`);
    await page.getByLabel('Reason').fill('Half a tho');
    await app.json('decide', [id, 'forbid', '--only', ownKind, '--reason', 'An example']);
    await page.getByText('someone has answered for 1 fault').waitFor();
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.getByRole('link', { name: /^Clean failure.*Test passed/ }).click();
    expect(page.url()).not.toContain(id);
    expect(await page.getByLabel('Reason').inputValue()).toBe('Half a tho');
  });
});
