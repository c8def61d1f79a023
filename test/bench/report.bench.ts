import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { writeReport } from '../../controller/ui/view/report';
import { largeRun } from '../fixtures/large-run';
import { launchChromium } from '../support/browser';
import { interleave, median } from './rounds';

const EXECUTIONS = 2500;
const TARGET_MS = 2000;

/** From navigating in a new browser context until the element is visible. */
async function timeToShow(browser, url, selector) {
  const page = await browser.newPage();
  const start = performance.now();
  await page.goto(url, { waitUntil: 'commit' });
  await page.locator(selector).first().waitFor();
  const ms = performance.now() - start;
  await page.close();
  return ms;
}

export default async function report() {
  const browser = await launchChromium();
  const folder = mkdtempSync(join(tmpdir(), 'heckler-bench-'));
  try {
    const file = join(folder, 'report.html');
    writeReport(largeRun(EXECUTIONS), file);
    const url = pathToFileURL(file).href;
    const last = `${url}#/execution/plan-${EXECUTIONS - 1}`;
    const times = await interleave({
      'its overview': () => timeToShow(browser, url, '.verdict'),
      'its last execution': () => timeToShow(browser, last, '.diagram'),
    });
    return Object.entries(times).map(([view, rounds]) => ({
      measure: `A report of ${EXECUTIONS} executions, at ${view}`,
      value: `${Math.round(median(rounds))} ms (${Math.round(statSync(file).size / 1e6)} MB)`,
      target: `under ${TARGET_MS} ms`,
      met: median(rounds) < TARGET_MS,
    }));
  } finally {
    await browser.close();
    rmSync(folder, { recursive: true });
  }
}
