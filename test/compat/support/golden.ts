import { readFileSync } from 'node:fs';
import { join } from 'node:path';

function golden(file, name) {
  return JSON.parse(readFileSync(join(__dirname, '..', 'golden', `${file}.json`), 'utf8'))[name];
}

/** Every released item must still be there. There may be more. */
export function expectReleased(file, name, items) {
  const released = golden(file, name);
  expect(released.length).toBeGreaterThan(0);
  expect(released.filter((item) => !items.includes(item))).toEqual([]);
}

/**
 * A run must give its calls and plans the released ids, and pass nothing that the release asked
 * about. The ids of questions belong to the comparison, and are not held.
 */
export function expectReleasedRun(file, name, { executions, prunedPlans }) {
  const released = golden(file, name);
  const calls = executions[0].calls.map(
    ({ id, parent, from, to, protocol, operation }) =>
      `${id} under ${parent}: ${from} > ${to} ${protocol} ${operation}`,
  );
  expect(calls).toEqual(expect.arrayContaining(released.calls));

  const endingOf = (id) => {
    const standIn = prunedPlans.find((plan) => plan.id === id)?.standIn;
    const ran = executions.find((execution) => execution.id === (standIn ?? id));
    return `${id} ${ran?.test} ${ran?.verdict}`;
  };
  const expected = released.executions.map((line) => {
    const [, id, test, verdict] = /^(\S+) \[.*\] (\S+) (\S+) /.exec(line);
    // The closer comparison may ask about what the release passed, and never the reverse.
    const may = { recovered: 'recovered|question', allowed: 'allowed|question|failed' }[verdict];
    return expect.stringMatching(new RegExp(`^${id} (${test}|not-run) (${may ?? verdict})$`));
  });
  expect(released.executions.map((line) => endingOf(line.split(' ')[0]))).toEqual(expected);
}

/** Their keys or items come from the app, or are sentences that come and go. */
const OPEN_ENDED = ['notices', 'cautions', 'logs', 'observations', 'headers', 'local', 'outside'];

/** `path: type` for each field of a JSON document. */
export function fieldsOf(value, path = '') {
  if (value === null) return [];
  const own = `${path}: ${Array.isArray(value) ? 'array' : typeof value}`;
  if (typeof value !== 'object' || OPEN_ENDED.includes(path.split('.').at(-1))) return [own];
  const inner = Array.isArray(value)
    ? value.flatMap((item) => fieldsOf(item, `${path}[]`))
    : Object.entries(value).flatMap(([key, item]) => fieldsOf(item, `${path}.${key}`));
  return [own, ...inner];
}
