import type { CallRecord, ProtocolName } from './call';
import { traitsOf } from './protocols';

/** A request's values by field: `path.2`, `query.sku`, `body.items.0.sku`. */
export type Content = Record<string, string>;

const MOST_FIELDS = 64;
const LONGEST_VALUE = 200;

/** Splits an operation into its words, at even indexes, and the separators between them. */
export function operationParts(protocol: ProtocolName, operation: string): string[] {
  const syntax = traitsOf(protocol).operations;
  return syntax ? operation.split(syntax.separator) : [operation];
}

/**
 * What can tell a call from its siblings. The controller chooses fields from a record, and a
 * sidecar matches them on a live call, so both must pass the same redacted request.
 */
export function contentOf(
  call: Pick<CallRecord, 'protocol' | 'operation' | 'query' | 'request'>,
): Content {
  const fields = new Map<string, string>();
  const add = (field: string, value: unknown, depth = 0): void => {
    if (fields.size >= MOST_FIELDS || depth > 8) return;
    if (typeof value !== 'object' || value === null) {
      const text = String(value).slice(0, LONGEST_VALUE);
      fields.set(field, fields.has(field) ? `${fields.get(field)},${text}` : text);
      return;
    }
    for (const [key, inner] of Object.entries(value)) add(`${field}.${key}`, inner, depth + 1);
  };

  operationParts(call.protocol, call.operation).forEach((part, index) => {
    if (index > 0 && index % 2 === 0) add(`path.${index / 2}`, part);
  });
  for (const [name, value] of new URLSearchParams(call.query)) add(`query.${name}`, value);
  const { body, headers, truncated } = call.request;
  if (body !== '' && !truncated) add('body', parseBody(body, headers));
  return Object.fromEntries(fields);
}

/** A body as data where it is JSON or a form, and otherwise as text. */
export function parseBody(body: string, headers: [string, string][]): unknown {
  const type = headers.find(([name]) => name.toLowerCase() === 'content-type')?.[1] ?? '';
  if (type.includes('x-www-form-urlencoded')) return Object.fromEntries(new URLSearchParams(body));
  try {
    return JSON.parse(body);
  } catch {
    return body;
  }
}
