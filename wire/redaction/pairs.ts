// Secrets whose name stands beside them as data: `{name: 'password', value: …}`, `--password …`.
import { valueAt } from './assignments';
import { suggestsSecret } from './names';
import type { Span } from './span';

const NAME_KEY = /^(parameter)?_?(name|key|field|id|label)$/i;
const VALUE_KEY = /^(parameter|string)?_?values?$/i;
const FLAG = /^--?[\w-]{1,60}$/;

const NAME_IN_TEXT = /(?:name|key|field|label)["']?\s{0,8}[:=>]\s{0,8}["']?([\w.[\]-]{1,80})/gi;
/** Within the same object or element, and before the next pair's name. */
const VALUE_AFTER =
  /(?:(?!(?<!\/)\b(?:name|key)["']?\s?[:=>]|<input)[^{}]){0,120}?value["']?\s{0,8}[:=>]\s{0,8}/iy;
const VALUE_FIRST = /\{\s*["']?value["']?\s*:\s*(?=[^{}]*$)/i;
const LONGEST_OBJECT = 1000;
/** A list of pairs, as headers are kept, and a flag in a list of arguments or on a command line. */
const BESIDE = [
  /(?:\[|\],)\s{0,20}\[\s{0,20}["']([\w.-]{1,80})["'],\s{0,20}(?=["'])/g,
  /["']--?([\w-]{1,60})["'],\s{0,20}(?=["'][^-])/g,
  /(?<![\w-])--?([a-z][\w-]{1,60}) {1,4}(?![-|&<>])/gi,
];
/** curl's `-u user:password`, and the ways of MySQL's and Redis's clients. */
const BY_PROGRAM =
  /(?:\s(?:-u|--user) ["']?[^\s:]{1,80}:|\b(?:mysql|mariadb)\w*(?: \S{1,80}){0,12}? -p|\bredis-cli(?: \S{1,80}){0,12}? -a )/g;

export function* secretsInPairs(text: string): Generator<Span> {
  for (const start of startsOfValues(text)) {
    const value = valueAt(text, start);
    if (value) yield value;
  }
}

function* startsOfValues(text: string): Generator<number> {
  for (const { 0: lead, 1: name = '', index } of text.matchAll(NAME_IN_TEXT)) {
    if (!suggestsSecret(name)) continue;
    VALUE_AFTER.lastIndex = index + lead.length;
    if (VALUE_AFTER.test(text)) yield VALUE_AFTER.lastIndex;
    const from = Math.max(0, index - LONGEST_OBJECT);
    const before = VALUE_FIRST.exec(text.slice(from, index));
    if (before) yield from + before.index + before[0].length;
  }
  for (const pattern of BESIDE) {
    for (const { 0: lead, 1: name = '', index } of text.matchAll(pattern)) {
      if (suggestsSecret(name) && !name.startsWith('no-')) yield index + lead.length;
    }
  }
  for (const { 0: lead, index } of text.matchAll(BY_PROGRAM)) yield index + lead.length;
}

/** The same for plain data: whether the rest of a list or an object names this part as a secret. */
export function isPairedWithSecretName(key: string, holder: object): boolean {
  const namesSecret = (name: unknown): name is string =>
    typeof name === 'string' &&
    /^[\w.:[\]-]{1,80}$/.test(name) &&
    name.split(':').some(suggestsSecret);
  if (!Array.isArray(holder)) {
    return (
      VALUE_KEY.test(key) &&
      Object.entries(holder).some(([other, name]) => NAME_KEY.test(other) && namesSecret(name))
    );
  }
  const [before, item] = [holder[Number(key) - 1], holder[Number(key)]] as unknown[];
  if (!namesSecret(before)) return false;
  if (!FLAG.test(before)) return holder.length === 2;
  return !before.startsWith('--no-') && !FLAG.test(String(item));
}
