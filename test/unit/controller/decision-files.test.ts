import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { planId } from '../../../controller/analysis/search/plan';
import { decisionText } from '../../../controller/store/decision-file';
import { addRule, readDecisions } from '../../../controller/store/decisions';
import { repository, scratch } from '../../support/heckler';
import { BUY, CHARGE, cleanFailure, decisionOf, extraRecord, faultAt, TEXT } from './decided';

const AWKWARD = [
  ...[
    '<<',
    ' \n',
    ' a',
    'a ',
    '\n',
    'a\r\nb',
    '\t',
    '',
    '~',
    'null',
    '1.10',
    '01234',
    '0o7',
    '1e3',
  ],
  ...['- a', 'a: b', '# a', '*a', '&a', '!a', '---', '...', '[a, b]', '{', '?', '|', '>', "'", '"'],
  ...[
    '<<<<<<< HEAD',
    '\n>>>>>>> b\n',
    '\ufeff',
    '\u0085',
    '\u2028',
    '\u00a0',
    '\ud800',
    '\0',
    ' → ',
  ],
  'word '.repeat(300),
];
const piece = fc.oneof(fc.constantFrom(...AWKWARD), fc.string({ unit: 'binary', maxLength: 4 }));
const text = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));

function store(decision, root = scratch(), name = 'a.yaml') {
  mkdirSync(join(root, 'heckler/decisions/billing'), { recursive: true });
  writeFileSync(join(root, 'heckler/decisions', name), decisionText(decision));
  return root;
}

const idsOf = ({ cases }) => cases.map(({ plan }) => planId(plan)).sort();

test('any text survives being written and edited', () => {
  const root = scratch();
  const survives = fc.property(text, text, text, (key, value, reason) => {
    const record = { [key]: value, list: [value, { [value]: key }] };
    const call = { to: 'db', operation: value, discriminator: { [`body.${key}`]: value } };
    const plans = [[faultAt(call)], [faultAt(CHARGE, 'reset', call), faultAt(TEXT)]];
    const outcome = extraRecord(record);
    const written = decisionOf('allow', outcome, plans, { reason, says: value, by: key });
    store(written, root);
    const rule = { operation: value, maxFaults: 1, reason, by: key, at: written.at };
    addRule(readDecisions(root)[0], rule);

    const [read] = readDecisions(root);
    expect(read).toMatchObject({ reason, says: value, by: key, rules: [rule] });
    expect(read.subject).toEqual(written.subject);
    expect(idsOf(read)).toEqual(idsOf(written));
  });
  fc.assert(survives, { seed: 12, numRuns: 60, examples: AWKWARD.map((one) => [one, one, one]) });
});

test('a decision takes some twenty lines, and keeps none of the content of its calls', () => {
  const charge = { ...CHARGE, hint: { 'body.email': 'someone@example.com' } };
  const plans = [charge, TEXT].flatMap((call) =>
    ['error', 'reset', 'timeout'].map((kind) => [faultAt(call, kind, BUY)]),
  );
  const written = decisionText(decisionOf('allow', cleanFailure(), plans));
  expect(written.trim().split('\n').length).toBeLessThanOrEqual(25);
  expect(written).toContain(
    '{ call: shop → sms http POST /texts, kinds: [ error, reset, timeout ] }',
  );
  expect(written).not.toContain('someone');
});

test('a decision is read from a subfolder, and with its ending in capitals', () => {
  const decision = decisionOf('forbid', cleanFailure(), [[faultAt(CHARGE)]]);
  const root = store(decision, scratch(), 'billing/A.YAML');
  expect(readDecisions(root)).toMatchObject([{ id: decision.id }]);
});

test.each([1, 2])('an answer edited by hand in format %i loses its time and change', (format) => {
  const root = scratch();
  const sample = join(repository, `test/fixtures/format-${format}/heckler`);
  cpSync(sample, join(root, 'heckler'), { recursive: true });
  const at = readDecisions(root).findIndex(({ answer }) => answer === 'forbid');
  const { file, ...signed } = readDecisions(root)[at];
  expect(signed).toMatchObject({
    at: expect.stringMatching(/^2026-12/),
    change: 'both',
    edited: undefined,
  });

  writeFileSync(file, readFileSync(file, 'utf8').replace('answer: forbid', 'answer: allow'));
  const edited = readDecisions(root)[at];
  expect(edited).toMatchObject({ answer: 'allow', change: undefined, edited: true });
  expect(edited.at).not.toBe(signed.at);
});

describe('a decision that was edited by hand', () => {
  function readAfter(pattern, replacement) {
    const root = store(decisionOf('allow', extraRecord({ code: 1 }), [[faultAt(CHARGE)]]));
    const file = join(root, 'heckler/decisions/a.yaml');
    writeFileSync(file, readFileSync(file, 'utf8').replace(pattern, replacement));
    return readDecisions(root)[0];
  }

  test('has no reason once its reason is emptied', () => {
    expect(readAfter(/^reason: .*/m, 'reason:').reason).toBe('');
  });

  test.each([
    [/^reason: .*\n/m, '', /reason is missing/],
    [/^formatVersion: (\d)/m, 'formatVersion: "$1"', /formatVersion must be a number/],
  ])('is refused with the cause when %s becomes %j', (pattern, replacement, cause) => {
    expect(() => readAfter(pattern, replacement)).toThrow(cause);
  });
});
