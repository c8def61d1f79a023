import { execFileSync } from 'node:child_process';
import axe from 'axe-core';
import { chromium } from 'playwright-core';

/** The program to name in `describeWith`. Set CHROMIUM where it has another name or path. */
export const CHROMIUM = process.env.CHROMIUM ?? 'chromium';

export function launchChromium() {
  const found = execFileSync('sh', ['-c', 'command -v "$0"', CHROMIUM], { encoding: 'utf8' });
  return chromium.launch({ executablePath: found.trim() });
}

/**
 * Keeps a browser for the enclosing suite, and returns how to open a page in it. A script error or
 * a breach of the page's security policy fails the test.
 */
export function useBrowser() {
  let browser;
  let errors = [];
  beforeAll(async () => {
    browser = await launchChromium();
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const seen = errors;
    errors = [];
    expect(seen).toEqual([]);
  });
  afterAll(() => browser?.close());

  return async (url, { width = 1440, ...options } = {}) => {
    const context = await browser.newContext({ viewport: { width, height: 900 }, ...options });
    context.setDefaultTimeout(90_000);
    const page = await context.newPage();
    page.on('pageerror', (error) => errors.push(error.message));
    page.on('console', (message) => {
      if (/Content Security Policy|Trusted/.test(message.text())) errors.push(message.text());
    });
    await page.goto(url);
    return page;
  };
}

/** The serious and critical violations that axe finds, and any sideways scroll of the whole page. */
export async function barriersIn(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  const overflows = await page.evaluate('document.documentElement.scrollWidth > innerWidth');
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))
    .concat(overflows ? ['the page scrolls sideways'] : []);
}
