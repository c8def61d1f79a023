import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { writeCiReports } from '../../controller/ui/ci';
import { annotationsOf } from '../../controller/ui/ci/annotations';
import { jobSummaryOf } from '../../controller/ui/ci/job-summary';
import { junitOf } from '../../controller/ui/ci/junit';
import { markdownCode, markdownText } from '../../controller/ui/text/markdown-text';
import { visibleLine } from '../../controller/ui/text/visible-text';
import { largeRun } from '../fixtures/large-run';
import { scratch } from '../support/heckler';
import { readMarkdown, readXml } from '../support/rendered';

const SYNTAX = [...'\\`*_[]()<>&|~#!-+=$:.1a \n\r\t\0\x1b\x9b\u202e\ud800\uffff"'];
const PHRASES = ['http://a.test', 'www.a.test', '1. ', '&lt;', ']]>', '<b>', '```', '---', '%0A'];
const unruly = fc
  .array(fc.constantFrom(...SYNTAX, ...PHRASES), { minLength: 1 })
  .map((parts) => parts.join(''))
  .filter((text) => text.trim() !== '');
const forAnyText = (check) => fc.assert(fc.property(unruly, check), { seed: 7, numRuns: 1000 });

const { result } = largeRun(13);
const small = { ...largeRun(1).result, pendingPlans: [], prunedPlans: [] };
const withFinding = (sentence) => ({
  ...small,
  findings: [{ sentence, executions: [], replay: 'heckler replay' }],
});

describe('Markdown', () => {
  test('shows any text as it is', () => {
    forAnyText((text) => {
      const shown = `${visibleLine(text).trim()}\n`;
      expect(readMarkdown(markdownText(text))).toEqual({ elements: ['p'], text: shown });
    });
  });

  test('keeps any command within its code span', () => {
    forAnyText((text) => {
      expect(readMarkdown(`Run ${markdownCode(text)}`).elements).toEqual(['code', 'p']);
    });
  });

  test('leaves ordinary evidence readable unrendered', () => {
    const text = 'Charge 1 × $10 after POST /payment_intents/:id/confirm (twice).';
    expect(markdownText(text)).toBe(text);
  });

  test('gives the verdict and the bound first, and says how many questions it leaves out', () => {
    const summary = jobSummaryOf(largeRun(200).result);
    expect(summary).toMatch(/^## Heckler: Failed\n\n.*\n\nBound: up to 3 faults\./);
    expect(summary).toContain('| Pending | 100 |');
    expect(summary).toMatch(/### Inconclusive execution \(33\)[^#]*- and 8 more/);
  });
});

describe('JUnit', () => {
  test('fails what is failed or undecided, errs on the inconclusive and skips the pending', () => {
    const { elements, attributes } = readXml(junitOf(result));
    const count = (element) => elements.filter((name) => name === element).length;
    expect(['testcase', 'failure', 'error', 'skipped'].map(count)).toEqual([113, 4, 2, 100]);
    expect(attributes[1]).toMatchObject({ tests: '113', failures: '4', errors: '2' });
  });

  test.each([
    ['a run that broke off', { error: { message: 'No engine.', next: 'Start one.' } }],
    ['a surviving control', { controls: { survivors: [{ id: 'c', change: 'no charge' }] } }],
    ['a case whose call is gone', { cases: [{ id: 'c', state: 'gone', description: 'a call' }] }],
  ])('is not all green after %s', (_name, trouble) => {
    expect(junitOf(small)).not.toMatch(/<(failure|error) /);
    expect(junitOf({ ...small, ...trouble })).toMatch(/<(failure|error) /);
  });

  test('is well formed whatever the text', () => {
    forAnyText((sentence) => {
      const executions = [{ ...result.executions[6], sentence }];
      expect(readXml(junitOf({ ...small, executions })).text).toContain(visibleLine(sentence));
    });
  });
});

describe('GitHub annotations', () => {
  test('are one line each, whatever the text', () => {
    forAnyText((sentence) => {
      const [, message] = /^::error title=[\w -]+::(.*)$/.exec(
        annotationsOf(withFinding(sentence)),
      );
      expect(decodeURIComponent(message)).toBe(`${visibleLine(sentence)}\nheckler replay`);
    });
  });

  test('are no more than GitHub shows', () => {
    expect(annotationsOf(largeRun(200).result)).toHaveLength(10);
  });
});

describe('writing the files', () => {
  beforeEach(() => jest.replaceProperty(process, 'env', {}));
  afterEach(() => jest.restoreAllMocks());

  test('makes their folder, and prints nothing outside GitHub Actions', () => {
    const junit = join(scratch(), 'reports', 'junit.xml');
    const print = jest.fn();
    writeCiReports(result, { junit }, print);
    expect(readFileSync(junit, 'utf8')).toBe(junitOf(result));
    expect(print).not.toHaveBeenCalled();
  });

  test('names a file that cannot be written', () => {
    const markdown = scratch();
    expect(() => writeCiReports(result, { markdown }, jest.fn())).toThrow(
      `Cannot write ${markdown}`,
    );
  });
});
