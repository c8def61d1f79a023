import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeReport } from '../../controller/ui/view/report';
import { largeRun } from '../fixtures/large-run';
import { barriersIn, CHROMIUM, useBrowser } from '../support/browser';
import { scratch } from '../support/heckler';
import { describeWith } from '../support/requires';

describeWith([CHROMIUM], 'the report of a stopped search over several faults', () => {
  const open = useBrowser();
  let url;
  beforeAll(() => {
    const file = join(scratch(), 'report.html');
    writeReport(largeRun(200), file);
    url = pathToFileURL(file).href;
  });

  test('leads from the grid to a pruned plan and the execution that stands for it', async () => {
    const page = await open(`${url}#/coverage`, { width: 480 });
    await page.getByRole('button', { name: '2 faults' }).click();
    await page.getByRole('link', { name: '100 pending' }).waitFor();
    expect(await barriersIn(page)).toEqual([]);
    await page
      .getByRole('link', { name: /\d Pruned/ })
      .first()
      .click();
    await page.getByLabel('State').selectOption('pruned');
    await page
      .getByRole('link', { name: /stands for this plan/ })
      .first()
      .click();
    expect(page.url()).toBe(`${url}#/execution/plan-1`);
  });

  test('shows a long list a page at a time, and searches all of it', async () => {
    const page = await open(`${url}#/plans`);
    const rows = page.getByRole('listitem');
    await page.getByText('399 of 399 plans').waitFor();
    expect(await rows.count()).toBe(50);
    await page.getByRole('button', { name: /Show more/ }).click();
    await rows.nth(299).waitFor();
    await page.getByRole('searchbox').fill('plan-399');
    await page.getByText('1 of 399 plans').waitFor();
  });

  test('opens evidence that the file holds compressed', async () => {
    const page = await open(`${url}#/execution/plan-199`);
    expect(await page.locator('#detail-plan-199').getAttribute('type')).toBe('application/gzip');
    await page
      .getByRole('button', { name: /step-1 / })
      .first()
      .click();
    expect(await page.getByRole('dialog').innerText()).toContain('A seat in the front row');
  });

  test('shows blind spots on the overview, and names a link that leads nowhere', async () => {
    const page = await open(url);
    await page.getByText('shop → queue:5672').waitFor();
    await page.getByText('the data in search').waitFor();
    await page.goto(`${url}#/execution/none`);
    await page.getByRole('heading', { name: 'No such execution' }).waitFor();
    expect(await page.getByRole('main').innerText()).toContain('did not include it');
  });
});
