import type { CheckInput, Control } from '../../model/control';
import { isRecord } from '../../model/fingerprint';
import { isIdKey } from '../identity/fresh';
import { AMOUNT_KEY } from './values/money';

/** Of a longer list, only this many records are varied. */
const MOST_RECORDS = 10;

/** Every variant with one thing wrong. `healthy` lends the success that replaces an error. */
export function controlsFor(seen: CheckInput, healthy: CheckInput['reply']): Control[] {
  const ids = Object.entries(seen.observations).flatMap(([name, value]) =>
    [value]
      .flat()
      .flatMap((record) =>
        isRecord(record) && record.id !== undefined ? [{ name, id: String(record.id) }] : [],
      ),
  );
  const varied = Object.entries(seen.observations).flatMap(([name, value]) => {
    const others = new Set(ids.filter((owner) => owner.name !== name).map(({ id }) => id));
    return variantsOf(name, value, others).map(([change, wrong]) => ({
      change,
      seen: { ...seen, observations: { ...seen.observations, [name]: wrong } },
    }));
  });
  return [...varied, ...swappedReply(seen, healthy)];
}

function variantsOf(name: string, value: unknown, ids: Set<string>): [string, unknown][] {
  if (typeof value === 'number') {
    const fewer: [string, unknown][] = value > 0 ? [[`${name} one less`, value - 1]] : [];
    return [...fewer, [`${name} one more`, value + 1]];
  }
  if (typeof value === 'boolean') return [[`${name} reversed`, !value]];
  if (value === null) return [];
  if (!Array.isArray(value)) return [[`${name} missing`, null], ...wrongFields(name, value, ids)];

  return value.slice(0, MOST_RECORDS).flatMap((record: unknown, at): [string, unknown][] => {
    const title = value.length > 1 ? `${name} ${at + 1}` : name;
    return [
      [`${title} missing`, value.toSpliced(at, 1)],
      [`${title} doubled`, value.toSpliced(at, 0, record)],
      ...wrongFields(title, record, ids).map(([change, wrong]): [string, unknown] => [
        change,
        value.with(at, wrong),
      ]),
    ];
  });
}

function wrongFields(title: string, record: unknown, ids: Set<string>): [string, unknown][] {
  if (!isRecord(record)) return [];
  return Object.entries(record).flatMap(([key, value]): [string, unknown][] => {
    const isAmount = AMOUNT_KEY.test(key) && value !== null && Number.isFinite(Number(value));
    const isLink =
      key !== 'id' && ids.has(String(value)) && (isIdKey(key) || Number.isNaN(Number(value)));
    if (!isAmount && !isLink) return [];
    const shifted = Number(value) + (isAmount ? 1 : 1_000_003);
    const wrong =
      typeof value === 'number'
        ? shifted
        : Number.isNaN(shifted)
          ? `${String(value)}0`
          : String(shifted);
    return [[`${title} with a wrong ${key}`, { ...record, [key]: wrong }]];
  });
}

function swappedReply(seen: CheckInput, healthy: CheckInput['reply']): Control[] {
  if (seen.reply === undefined) return [];
  if (seen.reply && seen.reply.status < 400) {
    const reply = { status: 500, body: { error: 'Internal Server Error' } };
    return [
      {
        change: 'An error in place of the success',
        seen: { ...seen, reply },
        swapped: 'server-error',
      },
    ];
  }
  const reply = healthy && healthy.status < 400 ? healthy : { status: 200, body: {} };
  return [
    { change: 'A success in place of the error', seen: { ...seen, reply }, swapped: 'success' },
  ];
}
