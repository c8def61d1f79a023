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

/** A run must have the released ids and verdicts, and no others. */
export function expectReleasedRun(file, name, { status, executions, questions }) {
  const callLine = ({ id, parent, from, to, protocol, operation }) =>
    `${id} under ${parent}: ${from} > ${to} ${protocol} ${operation}`;
  const executionLine = ({ id, faults, test, verdict, question = '-' }) => {
    const plan = faults.map(({ call, kind, phase, fired }) => [call, kind, phase, fired].join(' '));
    return `${id} [${plan.join(' + ')}] ${test} ${verdict} ${question}`;
  };
  const actual = {
    status,
    calls: executions[0].calls.map(callLine).sort(),
    executions: executions.map(executionLine).sort(),
    questions: questions.map(({ id }) => id).sort(),
  };
  expect(actual).toEqual(golden(file, name));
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
