/** `text` is `from to operation`. A key such as `a/b` names its parent. */
export function call(key, text, startedAt, endedAt, more = {}) {
  const [from, to, ...words] = text.split(' ');
  const parentKey = key.includes('/') ? key.replace(/\/[^/]*$/, '') : null;
  const shape = { from, to, protocol: 'http', operation: words.join(' ') };
  const result = { ending: 'replied', request: { body: '' }, reply: { class: 'success' } };
  const lead = { kind: 'request', marked: true, write: true };
  return { key, parentKey, ...shape, ...lead, startedAt, endedAt, ...result, ...more };
}

export const REFUSED = { fault: 'error', reply: null, substitute: { class: 'server-error' } };
