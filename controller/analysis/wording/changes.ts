// Single changes and effects in words.
import { REDACTED } from '../../../wire/redaction';
import type { EffectDifference, ValueChange } from '../../model/difference';
import { isRecord } from '../../model/fingerprint';

const LONGEST_VALUE = 60;
const MOST_FIELDS = 4;

/** A value as JSON, and a description such as `<a uuid>` as plain words. */
export function showValue(value: unknown): string {
  const description = typeof value === 'string' && /^<([^<>]+)>$/.exec(value)?.[1];
  const text = description || (JSON.stringify(value) ?? 'nothing');
  return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE - 1)}…` : text;
}

const signed = (by: unknown): string => (Number(by) > 0 ? `+${by}` : String(by));

/** `total 20 instead of 10`, `no cookies.sid` */
export function changePhrase({ path, type, value, usual }: ValueChange): string {
  const place = path.replace(/^body\./, '');
  const lead = place === '' ? '' : `${place} `;
  switch (type) {
    case 'changed':
      if (value === REDACTED && usual === REDACTED) return `another ${place || 'secret'}`;
      return `${lead}${showValue(value)} instead of ${showValue(usual)}`;
    case 'moved':
      return `${lead}${signed(value)} instead of ${signed(usual)}`;
    case 'absent':
      return `no ${place}`;
    case 'added':
      return place === '' ? showValue(value) : `an added ${place} ${showValue(value)}`;
    case 'missing-item':
      return `${lead}without ${value === undefined ? 'an item' : fieldsPhrase(value)}`;
    case 'extra-item':
      return `${lead}with an extra ${showValue(value)}`;
    case 'reordered':
      return `${lead}in another order`;
  }
}

/** `subject "Receipt", to "ada@example.com"` */
export function fieldsPhrase(record: unknown): string {
  if (!isRecord(record)) return showValue(record);
  return Object.entries(record)
    .slice(0, MOST_FIELDS)
    .map(([field, value]) => `${field} ${showValue(value)}`)
    .join(', ');
}

/** What the page and `heckler show` list beneath an effect. */
export function effectDetails({
  type,
  count,
  which,
  record,
  changes = [],
}: EffectDifference): string[] {
  const about = which === undefined ? '' : fieldsPhrase(which);
  const times = count > 1 ? ` (${count} of them)` : '';
  if (type === 'extra') return [`extra: ${fieldsPhrase(record)}${times}`];
  if (type === 'missing') return about === '' ? [] : [`missing: ${about}${times}`];
  const repeat = type === 'doubled' && about !== '' ? [`doubled: ${about}`] : [];
  return [
    ...repeat,
    ...changes.map((change) => `${changePhrase(change)}${about && `, where ${about}`}`),
  ];
}
