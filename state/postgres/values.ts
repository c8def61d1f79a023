import { types } from 'pg';
import { digestOf, floatOf, integerOf, isoTimeOf, jsonOf } from '../values';

const TEXT_ARRAY = 1009;

/** From a value cast to text, by the name that `format_type` gives its type. */
export function valueOf(text: string, type: string): unknown {
  if (type.endsWith('[]')) {
    const parse = types.getTypeParser(TEXT_ARRAY as number) as (text: string) => unknown;
    return itemsOf(parse(text), type.slice(0, -2));
  }
  if (/^(smallint|integer|bigint)$/.test(type)) return integerOf(text);
  if (/^(real|double precision)$/.test(type)) return floatOf(text);
  if (/^jsonb?$/.test(type)) return jsonOf(text);
  if (type.startsWith('timestamp')) return isoTimeOf(text);
  if (type === 'boolean') return text.startsWith('t');
  return type === 'bytea' ? digestOf(Buffer.from(text.slice(2), 'hex')) : text;
}

function itemsOf(item: unknown, type: string): unknown {
  if (Array.isArray(item)) return item.map((inner) => itemsOf(inner, type));
  return typeof item === 'string' ? valueOf(item, type) : null;
}
