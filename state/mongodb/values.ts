import { BSON } from 'mongodb';
import type { RowFields, StoredRow } from '../store';
import { digestOf, floatOf, integerOf } from '../values';

/** With every value in its own type, so that it is written back as it was. */
export function documentOf(row: StoredRow): BSON.Document {
  return BSON.deserialize(Buffer.from(row, 'base64'), { promoteValues: false, bsonRegExp: true });
}

export const keyOf = (row: StoredRow): string =>
  BSON.EJSON.stringify({ id: documentOf(row)._id }, { relaxed: false });

export const decode = (row: StoredRow): RowFields => plain(documentOf(row)) as RowFields;

function plain(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value ?? null;
  if (Array.isArray(value)) return value.map(plain);
  if (value instanceof BSON.BSONValue) return plainScalar(value);
  if (Object.prototype.toString.call(value) === '[object Date]') return (value as Date).toJSON();
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, plain(inner)]));
}

function plainScalar(value: BSON.BSONValue): unknown {
  if (value instanceof BSON.Int32 || value instanceof BSON.Long) return integerOf(value.toString());
  if (value instanceof BSON.Double) return floatOf(value.toString());
  if (value instanceof BSON.ObjectId || value instanceof BSON.Decimal128) return value.toString();
  if (value instanceof BSON.UUID) return value.toHexString();
  if (value instanceof BSON.Binary) return digestOf(value.value());
  return BSON.EJSON.serialize(value);
}
