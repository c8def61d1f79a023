import { isSecretName, REDACTED } from '../../../wire/redaction';
import type { Capture } from '../../recording/tap';
import { captureJson, clip, TEXT_BUDGET } from '../ordered/evidence';
import { bson } from '../libraries';

export const MOST_ITEMS = 64;
const LONGEST_TEXT = 200;
const DEEPEST = 32;
const CUT = '…';

/** A decoded document as plain JSON, without its secrets. `…` stands for what did not fit. */
export function captureDocument(document: object, size: number): Capture {
  const secrets: string[] = [];
  let budget = TEXT_BUDGET;

  function show(value: unknown, depth: number): unknown {
    if (depth > DEEPEST) return CUT;
    if (Array.isArray(value)) return showList(value, depth + 1);
    if (isDocument(value)) return showFields(value, depth + 1);
    const shown = showScalar(value);
    budget -= JSON.stringify(shown).length;
    return shown;
  }

  function showList(items: unknown[], depth: number): unknown[] {
    const shown: unknown[] = [];
    for (const item of items) {
      if (--budget < 0 || shown.length === MOST_ITEMS) return [...shown, CUT];
      shown.push(show(item, depth));
    }
    return shown;
  }

  function showFields(fields: object, depth: number): object {
    const shown: Record<string, unknown> = Object.create(null);
    for (const [name, value] of Object.entries(fields)) {
      budget -= name.length + 4;
      if (budget < 0) return Object.assign(shown, { [CUT]: CUT });
      const isSecret = isSecretName(name);
      if (isSecret && typeof value === 'string') secrets.push(value);
      shown[name] = isSecret ? REDACTED : show(value, depth);
    }
    return shown;
  }

  return captureJson(show(document, 0), size, secrets);
}

function isDocument(value: unknown): value is object {
  if (typeof value !== 'object' || value === null) return false;
  return !(value instanceof bson().BSONValue || value instanceof Date || ArrayBuffer.isView(value));
}

function showScalar(value: unknown): unknown {
  if (typeof value === 'string') return clip(value, LONGEST_TEXT);
  if (typeof value === 'bigint') {
    return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  }
  const { Binary, BSONRegExp, BSONValue, EJSON, ObjectId } = bson();
  if (value instanceof ObjectId) return value.toHexString();
  if (value instanceof BSONRegExp) return clip(`/${value.pattern}/${value.options}`, LONGEST_TEXT);
  if (value instanceof Binary) {
    const isUuid = value.sub_type === Binary.SUBTYPE_UUID && value.length() === 16;
    return isUuid ? value.toUUID().toHexString() : `[binary, ${value.length()} bytes]`;
  }
  if (ArrayBuffer.isView(value)) return `[binary, ${value.byteLength} bytes]`;
  if (!(value instanceof BSONValue)) return value ?? null;
  return clip(
    value._bsontype === 'Decimal128' ? String(value) : EJSON.stringify(value),
    LONGEST_TEXT,
  );
}
