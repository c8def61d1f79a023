// A made-up report: an order is written and answered, and long after that a worker's mail fails.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeReport } from '../../controller/ui/view/report';
import { largeRun } from '../fixtures/large-run';
import { CHROMIUM, useBrowser } from '../support/browser';
import { scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

const message = (body = '') => ({ headers: [], body, size: body.length, truncated: false });

const call = (label, parent, way, startMs, endMs, more = {}) => {
  const [from, to] = way.split('>');
  return {
    ...{ id: label, label, actual: label, operation: label, parent, from, to, startMs, endMs },
    ...{ protocol: to === 'db' ? 'postgres' : 'http', change: 'same', attribution: 'header' },
    ...{ ending: 'replied', succeeded: true, result: '200', request: message() },
    reply: { ...message(), result: '200', class: 'success' },
    ...more,
  };
};

const insert = (sku, at) =>
  call(`INSERT INTO lines (${sku})`, 'POST /orders', 'shop>db', at, at + 1, {
    write: true,
    actual: 'INSERT INTO lines VALUES ($1)',
    request: message(JSON.stringify({ params: [sku] })),
  });

const line = (sku, state) => ({ store: 'db', table: 'lines', before: null, after: { sku, state } });

function detailOf(id) {
  const isHealthy = id.startsWith('healthy');
  const reads = (name, parent, from, at) =>
    Array.from({ length: 20 }, (_, n) =>
      call(`SELECT ${name} ${n}`, parent, `${from}>db`, at + n, at + n + 0.5),
    );
  const fault = { kind: 'error', phase: 'before', description: 'fails' };
  const failure = isHealthy ? {} : { change: 'injected', fault, result: '503', succeeded: false };
  const calls = [
    call('POST /orders', null, 'test>shop', 0, 50, { result: '201' }),
    ...reads('prices', 'POST /orders', 'shop', 1),
    ...[insert('tea', 30), insert('jam', 35)],
    call('JOB pack', 'POST /orders', 'db>worker', 40, 31_100, { delivery: true }),
    call('POST /mails', 'JOB pack', 'worker>mail', 31_000, 31_010, failure),
    ...(isHealthy ? reads('stock', 'JOB pack', 'worker', 31_020) : []),
    call('GET /orders', null, 'test>shop', 32_000, 32_100),
    ...reads('orders', 'GET /orders', 'shop', 32_001),
    call('POST /refunds', null, 'test>shop', 33_000, 33_100, { harmed: !isHealthy || undefined }),
    ...reads('refunds', 'POST /refunds', 'shop', 33_001),
  ];
  const rows = [line('tea', isHealthy ? 'packed' : 'waiting'), line('jam', 'packed')];
  const output = { testOutput: 'ok 1 - orders', logs: { worker: 'packing line 50' } };
  return {
    ...{ id, healthy: id === 'healthy' ? id : 'healthy-orders', calls, missing: [] },
    ...{ effects: [], observations: {}, ...output, rows },
  };
}

describeWith([CHROMIUM], 'the evidence of a job that fails after the reply', () => {
  const open = useBrowser();
  let url;
  beforeAll(() => {
    const { result } = largeRun(3);
    const edges = ['shop>db', 'db>worker', 'worker>mail', 'shop>mail', 'shop>worker'];
    for (const execution of result.executions)
      execution.calls = edges.map((way) => call(way, 'POST /orders', way, 0, 1));
    result.executions[1].testName = 'orders tea';
    const tests = [{ name: 'orders tea', healthy: 'healthy-orders' }];
    const file = join(scratch(), 'report.html');
    writeReport({ result: { ...result, tests }, detail: detailOf }, file);
    url = pathToFileURL(file).href;
  });

  async function openDiagram() {
    const page = await open(`${url}#/execution/plan-1`);
    const figure = page.getByRole('figure', { name: 'With the fault' });
    await figure.waitFor();
    const drawn = () => figure.locator('.step-name, .fold').allInnerTexts();
    return { page, figure, drawn };
  }

  test("opens at the fault, after the customer's reply, and folds away no request that matters", async () => {
    const { figure, drawn } = await openDiagram();
    const steps = await drawn();
    expect(steps.slice(0, 2)).toEqual(['POST /orders', expect.stringMatching(/earlier calls$/)]);
    expect(steps.join('\n')).toMatch(/^JOB pack\n201\nPOST \/mails\n503$/m);
    expect(steps).toEqual(expect.arrayContaining(['16 missing calls', 'POST /refunds']));
    expect(steps).not.toContain('SELECT prices 3');

    await figure.getByRole('button', { name: /earlier calls/ }).click();
    await figure.getByRole('button', { name: /^SELECT prices 3/ }).waitFor();
  });

  test('shows a row on the call that changed it, beside the healthy one', async () => {
    const { page, figure } = await openDiagram();
    await figure.getByRole('button', { name: /earlier calls/ }).click();
    await figure.getByRole('button', { name: /^INSERT INTO lines \(tea\) 1 row/ }).click();
    const rowsUnder = (name) =>
      page
        .getByRole('dialog')
        .locator('section', { hasText: name })
        .locator('dl')
        .allTextContents();
    await page.getByRole('dialog').waitFor();
    expect(await rowsUnder('Changed by this call')).toEqual(['sku"tea"state"waiting"']);
    expect(await rowsUnder('Changed when healthy')).toEqual(['sku"tea"state"packed"']);
  });

  test("leads from the healthy execution to each test's rows and logs", async () => {
    const page = await open(`${url}#/execution/healthy`);
    await page.getByRole('link', { name: 'orders tea' }).click();
    await page.getByRole('heading', { name: '"orders tea" with no fault' }).waitFor();
    await page.getByRole('heading', { name: 'Changed in the stores 2' }).waitFor();
    expect(await page.getByRole('main').textContent()).toMatch(
      /ok 1 - orders.*Only the end of a long log is kept.*packing line 50/,
    );
  });

  test("names a test in coverage, and finds it by the test's name", async () => {
    const page = await open(`${url}#/coverage`);
    await page.getByRole('rowheader', { name: /POST \/step-0 in "orders tea"/ }).waitFor();
    await page.goto(`${url}#/plans`);
    await page.getByRole('searchbox').fill('orders tea');
    await page.getByText(/^1 of \d+ plans/).waitFor();
  });

  test('draws no edge of the map behind a box', async () => {
    const page = await open(url);
    await page.getByRole('group', { name: 'Service map' }).waitFor();
    const hidden = await page.locator('.map-edge').evaluateAll((edges) => {
      const boxes = [...document.querySelectorAll('.map rect')].map((it) =>
        it.getBoundingClientRect(),
      );
      const isInBox = ({ x, y }) =>
        boxes.some((it) => x > it.left + 1 && x < it.right - 1 && y > it.top && y < it.bottom);
      return edges.map((edge) =>
        Array.from({ length: Math.floor(edge.getTotalLength()) }, (_, at) =>
          edge.getPointAtLength(at).matrixTransform(edge.getScreenCTM()),
        ).some(isInBox),
      );
    });
    expect(hidden).toEqual(Array(6).fill(false));
  });
});
