import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { CHROMIUM, useBrowser } from '../support/browser';
import { heckler } from '../support/heckler';
import { CHARGE, kiosk, TEXT } from '../support/kiosk';
import { describeWith } from '../support/requires';

describeWith([CHROMIUM, 'curl'], 'a plan whose two runs differ', () => {
  const openPage = useBrowser();

  test('is marked in the overview, where it is decided, and beside its evidence', async () => {
    const app = kiosk();
    // Requests 3 and 4 are the plan's. A value that no healthy run had makes it run twice.
    const note = { to: 'BANK', path: '/notes', body: { note: 'goodwill' }, onRequests: [3, 4] };
    app.steps([CHARGE, TEXT, note, { ...CHARGE, onRequests: [3] }]);
    await app.json('run', ['--operation', 'POST /texts']);
    await heckler(app.root, ['report', '--out', 'report.html']);
    const page = await openPage(pathToFileURL(join(app.root, 'report.html')).href);
    const marksUnder = async (name) => {
      await page.getByRole('heading', { name }).waitFor();
      return page.getByText('Flaky', { exact: true }).count();
    };

    expect(await marksUnder('Open questions')).toBe(1);
    await page.getByRole('link', { name: 'Test passed' }).click();
    expect(await marksUnder('Your decision')).toBe(1);
    await page.getByRole('link', { name: 'Open the execution' }).click();
    expect(await marksUnder('Replay')).toBe(1);
  });
});
