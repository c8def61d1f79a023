import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { barriersIn, CHROMIUM, useBrowser } from '../support/browser';
import { copyProject, heckler, scratch } from '../support/heckler';
import { describeWith } from '../support/requires';
import { startView } from '../support/view';

const RUN = [
  'run',
  '--json',
  '--mode',
  'local',
  '--faults',
  'error,reply-lost',
  '--service',
  'pay',
];

// The tests share one run of the demo, and follow one another as a user's steps would.
describeWith([CHROMIUM], 'the evidence page, on the demo', () => {
  const open = useBrowser();
  let project, view, result, charged;
  beforeAll(async () => {
    project = copyProject('demo-tartan');
    view = await startView(project);
  });
  afterAll(() => view?.stop());

  const linkTo = (place) => view.link.replace('#/', `#/${place}`);
  const heading = (page, name) => page.getByRole('heading', { level: 1, name }).waitFor();
  const faulted = (page) => page.getByRole('figure', { name: 'With the fault' });
  const lostReply = (page) => faulted(page).getByRole('button', { name: /confirm.*reply-lost/ });

  test('follows a run from before it starts to its verdict', async () => {
    const page = await open(view.link);
    await heading(page, 'No run yet');
    // Once the run is stored, its reset command holds it until the page has shown it running.
    const gate = join(scratch(), 'gate');
    const hold = 'until [ -e "$GATE" ] || [ -z "$(ls .heckler/runs)" ]; do sleep 0.1; done';
    const reset = ['--reset', `${hold}; node test/reset.js`];
    const running = heckler(project, [...RUN, ...reset], { env: { GATE: gate } });
    await heading(page, 'Running').finally(() => writeFileSync(gate, ''));
    await heading(page, 'Failed');

    result = (await running).json;
    charged = result.executions.find(
      ({ faults: [fault] }) => fault?.kind === 'reply-lost' && fault.operation.includes('confirm'),
    );
    await page.getByText(result.headline).waitFor();
    expect(await page.getByRole('main').innerText()).toContain(result.bound.sentence);
    expect(page.url()).not.toContain(view.token);
  });

  test('leads from the overview to the lost reply that left a charge and no ticket', async () => {
    const page = await open(view.link);
    await page
      .getByRole('link', { name: /^Half done: the customer is charged \$10.*no order/ })
      .first()
      .click();
    await page.getByRole('link', { name: /Open the execution/ }).click();
    expect(page.url()).toBe(`${view.origin}/#/execution/${charged.id}`);

    const effect = (name) => page.getByRole('row', { name: new RegExp(`^${name} `) }).innerText();
    expect(await effect('Charge')).toMatch(/1 × \$10\s+1 × \$10/);
    expect(await effect('Order')).toMatch(/0\s+missing/);
    const left = await page.getByRole('figure', { name: 'Healthy' }).boundingBox();
    const right = await faulted(page).boundingBox();
    expect(right.y).toBe(left.y);
    expect(right.x).toBeGreaterThan(left.x);
    const missingMail = faulted(page).getByRole('button', { name: /missing tickets to mail/ });
    expect(await missingMail.count()).toBe(2);

    await lostReply(page).click();
    const call = await page.getByRole('dialog').innerText();
    expect(call).toContain('reply-lost, after the work');
    expect(call).toMatch(/What tickets got\s+A cut connection/);
    expect(call).toMatch(/What pay really answered\s+200.*"paid"/s);
    expect(call).toMatch(/Took\s+[\d.]+ m?s/);
    expect(call).toMatch(/Attribution\s+\w+/);
  });

  test('stacks the diagrams when narrow, and opens a call by keyboard', async () => {
    const page = await open(linkTo(`execution/${charged.id}`), { width: 480 });
    const upper = await faulted(page).boundingBox();
    const lower = await page.getByRole('figure', { name: 'Healthy' }).boundingBox();
    expect(lower.y).toBeGreaterThan(upper.y + upper.height);

    const focused = () => page.evaluate(() => document.activeElement.innerText);
    await lostReply(page).press('ArrowUp');
    expect(await focused()).toMatch(/^POST \/payment_intents\s/);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await page.getByRole('dialog', { name: /confirm/ }).waitFor();
    await page.keyboard.press('Escape');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
    expect(await focused()).toMatch(/reply-lost/);
  });

  test('serves its description, and refuses everything else without the token or from elsewhere', async () => {
    const { paths } = await (await fetch(`${view.origin}/openapi.json`)).json();
    expect(paths['/v1/decisions'].post.security).toEqual([{ token: [] }]);

    const post = async (headers, answer = 'allow') => {
      const response = await fetch(`${view.origin}/v1/decisions`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', ...headers },
        body: JSON.stringify({ question: charged.question, answer, reason: 'Refused' }),
      });
      return response.status;
    };
    const authorization = `Bearer ${view.token}`;
    expect(await post({})).toBe(401);
    expect(await post({ authorization: 'Bearer wrong' })).toBe(401);
    expect(await post({ authorization, origin: 'http://elsewhere.test' })).toBe(403);
    expect(await post({ authorization }, 'perhaps')).toBe(400);
    const get = (path, headers) => fetch(`${view.origin}/v1/${path}`, { headers });
    expect((await get('run/executions/none', { authorization })).status).toBe(404);
    expect((await (await get('run', { authorization })).json()).decisions).toEqual([]);
  });

  test('records a decision, which another open page then shows', async () => {
    const other = await open(linkTo(`execution/${charged.id}`));
    const page = await open(view.link.replace('#/', `#/question/${charged.question}`));
    await page.getByRole('radio', { name: /^Forbid/ }).check();
    await page.getByLabel('Reason').fill('A charge needs a ticket');
    await page.getByText('More options').click();
    await page.getByLabel('What must change').selectOption('app');
    await page.getByLabel('Decided by').fill('Scripted example');
    expect(await barriersIn(page)).toEqual([]);
    await page.getByRole('button', { name: 'Record the decision' }).click();
    await heading(page, 'Decision recorded');

    await other.getByText('A charge needs a ticket').waitFor();
    const folder = join(project, 'heckler', 'decisions');
    const [file, ...more] = readdirSync(folder);
    expect(more).toEqual([]);
    const written = readFileSync(join(folder, file), 'utf8');
    for (const part of [/answer: forbid/, /change: app/, /Scripted example/]) {
      expect(written).toMatch(part);
    }
  });

  test.each([
    [480, 'dark'],
    [1440, 'light'],
  ])('has no serious barrier at %i pixels, %s', async (width, colorScheme) => {
    const page = await open(view.link, { width, colorScheme });
    const question = result.questions.find(({ id }) => id !== charged.question);
    const views = [
      ['', 'Failed'],
      ['coverage', 'Coverage'],
      ['plans', 'Executions'],
      ['decisions', 'Decisions'],
      ['run', 'Run'],
      [`question/${question.id}`, question.text],
      [`execution/${charged.id}`, charged.sentence],
    ];
    for (const [place, title] of views) {
      await page.goto(`${view.origin}/#/${place}`);
      await heading(page, title);
      if (place.includes('/')) await faulted(page).waitFor();
      expect([place, await barriersIn(page)]).toEqual([place, []]);
    }
    await lostReply(page).click();
    expect(await barriersIn(page)).toEqual([]);
  });

  test('says so when the server has gone, and keeps the last result', async () => {
    const page = await open(view.link);
    await heading(page, 'Failed');
    await view.stop();
    expect(await page.getByRole('alert').innerText()).toContain('no longer answers');
    await heading(page, 'Failed');
  });

  test('opens as one file from disk, with no network', async () => {
    const file = join(project, 'out', 'report.html');
    expect((await heckler(project, ['report', '--out', file])).code).toBe(0);
    const page = await open('about:blank', { offline: true });
    const requested = [];
    page.on('request', (request) => requested.push(request.url()));
    await page.goto(pathToFileURL(file).href);

    await page.getByRole('link', { name: /^Forbidden/ }).click();
    await lostReply(page).click();
    expect(await page.getByRole('dialog').innerText()).toContain('"paid"');
    await page.getByRole('link', { name: 'Overview' }).click();
    await page.locator('a[href^="#/question/"]').first().click();
    await page.getByText(/heckler decide \S+ forbid/).waitFor();
    expect(requested).toEqual([pathToFileURL(file).href]);
  });
});
