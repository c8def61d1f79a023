const WRONG_PAGE = '<html><body><h1>Temporarily unavailable</h1></body></html>\n';

/**
 * A wrong body in place of a real one, always the same for the same shape. JSON keeps its form but
 * loses its values: an object's first field goes missing and the others turn null. Anything else
 * becomes a page of HTML, as from a misrouted gateway.
 */
export function garble(body: string): { body: string; contentType: string } {
  const spoiled = spoil(parse(body));
  return spoiled === undefined
    ? { body: WRONG_PAGE, contentType: 'text/html' }
    : { body: JSON.stringify(spoiled), contentType: 'application/json' };
}

function parse(body: string): unknown {
  try {
    return JSON.parse(body);
  } catch {
    return undefined;
  }
}

/** Undefined when there is no field to spoil. */
function spoil(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return undefined;
  const fields = Object.keys(json);
  if (fields.length === 0) return undefined;
  if (!Array.isArray(json)) return Object.fromEntries(fields.slice(1).map((name) => [name, null]));
  return json.every((item) => item === null) ? undefined : json.map((item) => spoil(item) ?? null);
}
