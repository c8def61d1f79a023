import { traceRequests } from '../../../controller/analysis/outcome/history/events';

const SUCCESS = { class: 'success', result: '200', headers: [], body: '' };

/** `text` is `from to operation`. A key such as `a/b` names its parent. */
export function call(key, text, startedAt, endedAt, more = {}) {
  const [from, to, ...words] = text.split(' ');
  const parentKey = key.includes('/') ? key.replace(/\/[^/]*$/, '') : null;
  const shape = { from, to, protocol: 'http', operation: words.join(' ') };
  const result = { ending: 'replied', request: { headers: [], body: '' }, reply: SUCCESS };
  const lead = { kind: 'request', marked: true, write: true };
  return { key, parentKey, ...shape, ...lead, startedAt, endedAt, ...result, ...more };
}

export const REFUSED = {
  fault: 'error',
  reply: null,
  substitute: { ...SUCCESS, class: 'server-error', result: '503' },
};

/** Each call is named by its key. */
export const tracesOf = (records) =>
  traceRequests(
    records.map((record) => ({
      record,
      name: { ...record, id: record.key, discriminator: {} },
      parent: record.parentKey,
    })),
  );
