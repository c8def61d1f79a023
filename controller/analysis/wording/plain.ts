// Values, changes and effects as a title says them: a few words, and no JSON, SQL or HTML.
import type { Content } from '../../../wire/content';
import { REDACTED } from '../../../wire/redaction';
import type { EffectDifference, ValueChange } from '../../model/difference';
import { isRecord } from '../../model/fingerprint';
import { UUID } from '../outcome/values/tokens';
import { changePhrase } from './changes';

const LONGEST_QUOTE = 48;
const MOST_WORDS_QUOTED = 7;
/** Markup, data or a statement, which only the evidence shows. */
const CODE =
  /[<>{}[\]"\\\p{Cc}]|&#?\w+;|\b(select\b.*\bfrom|insert into|update\b.*\bset|delete from)\b/iu;
const OTHER_CONTENT = 'other content';
const REDACTION = /\[redacted( \w+)?\]/g;
const UPDATE = /^update of the (.+?)(?:'s \S+)?$/;
const WRITE_STATEMENT = /^(?:(?:insert|replace)\b.*?\binto|update|delete\s+from)\s+[`"]?([\w.]+)/i;

export const wordsIn = (text: string): string[] => text.split(/\s+/).filter(Boolean);

/** `20`, `"Declined"`, `a uuid`. Undefined for a value that a few words cannot say. */
export function plainValue(value: unknown): string | undefined {
  if (value === null || value === undefined) return 'nothing';
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return undefined;
  const description = /^<((?:an?|the|\d+) [^<>]+)>$/.exec(value)?.[1];
  const text = description ?? value;
  if (CODE.test(text.replace(REDACTION, '')) || text.length > LONGEST_QUOTE) return undefined;
  if (wordsIn(text).length > MOST_WORDS_QUOTED) return undefined;
  return description ?? `"${text}"`;
}

/** What tells a call from its siblings. Of a statement or a document, that is its first word in quotes. */
export function plainContent(content: Content): Content {
  const fields = Object.entries(content).flatMap(([field, value]) => {
    if (value !== '' && plainValue(value.replace(/\{id\}/g, ''))) return [[field, value]];
    const word = /'([\w.-]+)'/.exec(value)?.[1];
    return word ? [['path.quoted', word.slice(0, LONGEST_QUOTE)]] : [];
  });
  return Object.fromEntries(fields) as Content;
}

/** `total` of `body.data.order.total`. Empty for the whole body. */
function fieldOf(path: string): string {
  const parts = path.replace(/^(read \d+: )?(body|restOfBody)\.?/, '').split(/[.[\]]+/);
  if (parts[0] === 'cookies')
    return /^[a-z_]\w{0,23}$/i.test(parts[1] ?? '') ? `cookie ${parts[1]}` : 'cookie';
  return parts.findLast((part) => /^[a-z_][\w -]*$/i.test(part)) ?? '';
}

/** `total 20 instead of 10`, `other content`, `no cookie sid` */
export function plainChange(change: ValueChange): string {
  const field = fieldOf(change.path);
  const [value, usual] = [change.value, change.usual].map(plainValue);
  const other = field === '' ? OTHER_CONTENT : `a different ${field}`;
  const within = field === '' ? '' : ` in ${field}`;
  switch (change.type) {
    case 'changed':
      if (field === '' && isLostMarkup(change)) return lostFromPage(String(change.usual));
      if (change.value === REDACTED || change.path.startsWith('cookies') || value === undefined)
        return other;
      if (field === '' && (usual === undefined || usual === '""' || value === '""')) return other;
      if (change.value === null && field !== '') return `no ${field}`;
      return `${field} ${value}${usual === undefined ? '' : ` instead of ${usual}`}`.trim();
    case 'moved':
      return changePhrase({ ...change, path: field });
    case 'absent':
      return `no ${field || 'content'}`;
    case 'added':
      return `an added ${field || 'content'}${value === undefined ? '' : ` ${value}`}`;
    case 'missing-item':
      return `an item missing${field && ` from ${field}`}`;
    case 'extra-item':
      return `an extra item${within}`;
    case 'reordered':
      return `${field || 'items'} in another order`;
  }
}

const isLostMarkup = ({ value, usual }: ValueChange): boolean =>
  typeof value === 'string' && value.trim() === '' && /<\w+[\s>]/.test(String(usual));

function lostFromPage(markup: string): string {
  const text = /<(?!style|script)\w[^<>]*>\s*(\p{L}[^<>]*?)\s*</u.exec(markup)?.[1];
  return `${(text && plainValue(text)) ?? 'a part'} missing from the page`;
}

/** Those of a reply. What the customer reads comes first, and a vague one only where no other is. */
export function plainChanges(changes: ValueChange[]): string[] {
  const inBody = changes.filter(({ path }) => !/^(headers|cookies)\b|^$/.test(path));
  const all = [...new Set((inBody.length > 0 ? inBody : changes).map(plainChange))];
  const telling = all.filter(
    (phrase) => phrase !== OTHER_CONTENT && !/^[\d"]+ instead of/.test(phrase),
  );
  return telling.length > 0 ? telling : all;
}

/** A figure with no sign or currency may well count cents, and would mislead in a sentence. */
export const amountOf = ({ money }: EffectDifference): string | undefined =>
  money !== undefined && /^[^\d-]|[A-Z]$/.test(money) ? money : undefined;

/** `mail "Receipt"`, `2 × order`, `option "siteurl"`, `charge of $10` */
export function plainEffect(effect: EffectDifference, isMarked = true): string {
  const { count, type } = effect;
  const marker = isMarked ? markerOf(effect) : undefined;
  const updated = UPDATE.exec(nounOf(effect))?.[1];
  // A row that has other values is named as itself, and its name goes where its column would.
  const asUpdate = type === 'changed' ? updated : updated && marker && `update of the ${updated}`;
  const noun = asUpdate || nounOf(effect);
  const money = type === 'missing' ? undefined : amountOf(effect);
  return [
    count > 1 && type !== 'doubled' && type !== 'repeated' && `${count} ×`,
    noun,
    marker !== undefined && !noun.includes(marker) && marker,
    money !== undefined && `of ${money}`,
  ]
    .filter(Boolean)
    .join(' ');
}

function nounOf({ noun, source }: EffectDifference): string {
  const table = source === 'call' ? WRITE_STATEMENT.exec(noun)?.[1] : undefined;
  if (table) return `write to ${table}`;
  // What tells a call from its siblings may be any part of its body.
  const bare = noun.replace(/ \(.*\)(?= to \S+$)/s, (told) => (CODE.test(told) ? '' : told));
  return bare.replace(/\{\w+\}|<[^<>]*>/g, source === 'store' ? '*' : '…');
}

/** A row's own name, or else a word that tells it from the others. Its number tells nobody anything. */
function markerOf({ label, which }: EffectDifference): string | undefined {
  const candidates = [label, ...(isRecord(which) ? Object.values(which) : [which])];
  return candidates
    .filter((value) => typeof value === 'string' && /^[^<]*\p{L}/u.test(value))
    .filter((value) => String(value).search(UUID) !== 0)
    .map(plainValue)
    .find((text) => text !== undefined);
}
