// Makes an outcome and its plans fit to be committed. A value stays only if the test sent it, or
// if it names the difference, as a status or an amount does.
import { REDACTED } from '../../../wire/redaction';
import type { PathStep } from '../../model/call';
import { isRecord } from '../../model/fingerprint';
import type { Plan } from '../../model/plan';
import { digestOf } from './digests';
import type { PrivateData } from './private-data';

/** The fields of a difference or an essence that hold data from the app. */
const DATA_FIELDS = ['value', 'usual', 'record', 'which', 'label'];
/** Those whose text is made from traffic, and so may quote data. */
const NAME_FIELDS = ['request', 'after', 'name', 'noun', 'path', 'internal'];

const AMOUNT =
  /(^|_)(amount|total|price|count|quantity)(_?[cC]ents)?$|[a-z](Amount|Total|Price|Count)$/;
const STATUS = /^(status|currency|error(_?code)?)$/i;
/** Such a field may also describe a person, so its value must be one that the app made up. */
const MAYBE_STATUS = /(status|state|type|result|code)$/i;
const FIGURE = /^-?\d+(\.\d+)?$/;
const ONE_WORD = /^[a-z][a-z_-]{0,39}$/i;
/** What the comparison puts in place of a value that varies: `<a uuid>`. Thousands of days may be an age. */
const SHAPE = /^<(?!.*\d{4})[a-z][a-z\d -]*>$/;

type Scalar = string | number;

/** Works on a difference and on its essence alike. */
export function concealOutcome<Outcome>(outcome: Outcome, data: PrivateData): Outcome {
  // A value that is shown in one place is shown in all, so that a digest never stands beside it.
  const shown = new Set<Scalar>();
  mapOutcome(outcome, String, (value, field) => {
    if (mayShow(value, field, data)) shown.add(value);
    return value;
  });
  return mapOutcome(
    outcome,
    (name) => data.replaceIn(name, digestOf),
    (value) => (shown.has(value) ? value : digestOf(value)),
  ) as Outcome;
}

/** `field` is the name of the field that differs, where the value is that field's. */
function mayShow(value: Scalar, field: string, data: PrivateData): boolean {
  const text = String(value);
  if (text === '' || text === REDACTED || SHAPE.test(text) || data.wasSentByTest(text)) return true;
  if (FIGURE.test(text)) return AMOUNT.test(field) || STATUS.test(field) || text.length === 1;
  if (!ONE_WORD.test(text)) return false;
  return STATUS.test(field) || (MAYBE_STATUS.test(field) && !data.wasRead(text));
}

function mapOutcome(
  part: unknown,
  onName: (name: string) => string,
  onValue: (value: Scalar, field: string) => unknown,
): unknown {
  const mapData = (value: unknown, field = ''): unknown => {
    if (Array.isArray(value)) return value.map((item) => mapData(item));
    if (isRecord(value)) {
      const fields = Object.entries(value).map(([name, inner]) => [onName(name), mapData(inner)]);
      return Object.fromEntries(fields);
    }
    return typeof value === 'string' || typeof value === 'number' ? onValue(value, field) : value;
  };
  const mapPart = (inner: unknown): unknown => mapOutcome(inner, onName, onValue);
  const mapNames = (inner: unknown): unknown => {
    if (Array.isArray(inner)) return inner.map(mapNames);
    return typeof inner === 'string' ? onName(inner) : mapPart(inner);
  };
  if (Array.isArray(part)) return part.map(mapPart);
  if (!isRecord(part)) return part;
  // How far a counter moved is an amount, whatever the counter is called.
  const field = part.type === 'moved' ? 'amount' : String(part.path).replace(/.*\./s, '');
  const fields = Object.entries(part).map(([key, inner]) => {
    if (DATA_FIELDS.includes(key)) return [key, mapData(inner, field)];
    return [key, NAME_FIELDS.includes(key) ? mapNames(inner) : mapPart(inner)];
  });
  return Object.fromEntries(fields);
}

/** Such a call keeps its id, by which it is found again. */
export function concealPlan(plan: Plan, data: PrivateData): Plan {
  const conceal = (name: string): string => data.replaceIn(name, () => REDACTED);
  const concealStep = (step: PathStep): PathStep => ({
    ...step,
    operation: conceal(step.operation),
    discriminator: Object.fromEntries(
      Object.entries(step.discriminator).map(([field, value]) => [field, conceal(value)]),
    ),
    except: step.except?.map(conceal),
  });
  return plan.map((fault) => ({ ...fault, path: fault.path.map(concealStep) }));
}
