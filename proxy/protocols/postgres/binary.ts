// Values in binary format, written as PostgreSQL writes them in text format.
import { showBytes, type ShownValue } from '../sql/values';
import { FieldReader } from './messages';

/** Dates and times count from here. */
const EPOCH_MS = Date.UTC(2000, 0, 1);
const DAY_MS = 86_400_000;
const NUMERIC_NEGATIVE = 0x4000;
const NUMERIC_SPECIALS: Record<number, string> = {
  0xc000: 'NaN',
  0xd000: 'Infinity',
  0xf000: '-Infinity',
};
const MOST_ELEMENTS = 100;

type Decoder = (bytes: Buffer) => string;

/** By the type's OID. The binary format of text, JSON and enums is their text. */
const DECODERS: Record<number, Decoder> = {
  16: (bytes) => (bytes.readUInt8() ? 't' : 'f'),
  20: (bytes) => String(bytes.readBigInt64BE()),
  21: (bytes) => String(bytes.readInt16BE()),
  23: (bytes) => String(bytes.readInt32BE()),
  26: (bytes) => String(bytes.readUInt32BE()),
  700: (bytes) => String(Number(bytes.readFloatBE().toPrecision(7))),
  701: (bytes) => String(bytes.readDoubleBE()),
  1082: (bytes) => new Date(EPOCH_MS + bytes.readInt32BE() * DAY_MS).toISOString().slice(0, 10),
  1083: (bytes) => timestamp(bytes).slice(11),
  1114: timestamp,
  1184: (bytes) => `${timestamp(bytes)}+00`,
  1700: numeric,
  2950: (bytes) => bytes.toString('hex').replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  // JSONB starts with its version.
  3802: (bytes) => bytes.toString('utf8', 1),
};
const ARRAY_TYPES = new Set([
  1000, 1005, 1007, 1009, 1015, 1016, 1021, 1022, 1115, 1182, 1185, 1231, 2951,
]);

/** A value of another type, or one out of range or cut short, shows as its bytes. */
export function showBinary(value: Buffer | null, type = 0): ShownValue {
  const decode = ARRAY_TYPES.has(type) ? array : DECODERS[type];
  if (value === null || !decode) return showBytes(value);
  try {
    return showBytes(Buffer.from(decode(value)));
  } catch (error) {
    if (error instanceof RangeError) return showBytes(value);
    throw error;
  }
}

function timestamp(bytes: Buffer): string {
  const microseconds = bytes.readBigInt64BE();
  const fraction = ((microseconds % 1_000_000n) + 1_000_000n) % 1_000_000n;
  const second = new Date(EPOCH_MS + Number((microseconds - fraction) / 1000n)).toISOString();
  const decimals = `.${String(fraction).padStart(6, '0')}`.replace(/\.?0*$/, '');
  return second.slice(0, 19).replace('T', ' ') + decimals;
}

/** Digits in base 10,000, the first of which is multiplied by 10,000 to the power of `weight`. */
function numeric(bytes: Buffer): string {
  const [count, weight] = [bytes.readUInt16BE(0), bytes.readInt16BE(2)];
  const [sign, scale] = [bytes.readUInt16BE(4), bytes.readUInt16BE(6)];
  const groupAt = (power: number): string => {
    const index = weight - power;
    const digit = index >= 0 && index < count ? bytes.readUInt16BE(8 + 2 * index) : 0;
    return String(digit).padStart(4, '0');
  };
  let whole = '';
  for (let power = Math.max(weight, 0); power >= 0; power--) whole += groupAt(power);
  let decimals = '';
  for (let power = -1; decimals.length < scale; power--) decimals += groupAt(power);
  const number = whole.replace(/^0+(?=\d)/, '') + (scale > 0 ? `.${decimals.slice(0, scale)}` : '');
  return NUMERIC_SPECIALS[sign] ?? (sign === NUMERIC_NEGATIVE ? `-${number}` : number);
}

/** The elements in a row, whatever the dimensions. */
function array(bytes: Buffer): string {
  const [dimensions, type] = [bytes.readUInt32BE(0), bytes.readUInt32BE(8)];
  const fields = new FieldReader(bytes.subarray(12 + 8 * dimensions));
  const elements: string[] = [];
  while (!fields.exhausted && elements.length < MOST_ELEMENTS) {
    elements.push(showBinary(fields.value(), ARRAY_TYPES.has(type) ? 0 : type) ?? 'NULL');
  }
  return `{${elements.join(',')}}`;
}
