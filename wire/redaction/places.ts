// Where a text shows, by a name or a shape, that it holds a secret.
import { ASSIGNMENT, valueAt } from './assignments';
import { secretsInMarkup, secretsInParts } from './markup';
import { MAY_NAME_SECRET, suggestsSecret } from './names';
import { secretsInPairs } from './pairs';
import { CARD, isCard, isSuspect, SHAPES } from './shapes';
import { REDACTED, type Span } from './span';

/** Within a list or an object: a bracket, or a string with the colon that would make it a name. */
const ITEM = /[[\]{}]|(["'])((?:(?!\1)(?:\\.|[^\n\\]))*)\1?(\s*:)?/g;
const SCHEME = /^(Bearer|Basic) +/;
const OPENS_ITEMS = /[[{]\s*(?:["'[{]|\w+:)/y;

export function* placesOfSecrets(text: string): Generator<Span> {
  if (isSuspect(text)) yield* shapedSecrets(text);
  if (MAY_NAME_SECRET.test(text)) {
    yield* assignedSecrets(text);
    yield* secretsInMarkup(text);
    yield* secretsInParts(text);
  } else if (!text.includes(' -')) return;
  yield* secretsInPairs(text);
}

function* shapedSecrets(text: string): Generator<Span> {
  for (const shape of SHAPES) {
    for (const { 0: match, 1: kept = '', index } of text.matchAll(shape)) {
      yield [index + kept.length, index + match.length];
    }
  }
  for (const { 0: match, index } of text.matchAll(CARD)) {
    if (isCard(match)) yield [index, index + match.length];
  }
}

function* assignedSecrets(text: string): Generator<Span> {
  let covered = 0;
  for (const { 0: lead, 1: name = '', index } of text.matchAll(ASSIGNMENT)) {
    if (index < covered || !suggestsSecret(name)) continue;
    // In `http://auth:8080`, it is a host's name.
    if (text.endsWith('//', index)) continue;
    const start = (OPENS_ITEMS.lastIndex = index + lead.length);
    if (OPENS_ITEMS.test(text)) {
      covered = yield* itemsAt(text, start);
      continue;
    }
    const value = valueAt(text, start);
    if (!value) continue;
    covered = value[1];
    const scheme = SCHEME.exec(text.slice(...value))?.[0] ?? '';
    yield [value[0] + scheme.length, value[1]];
  }
}

/** Yields the strings of the list or object that starts here, and returns where it ends. */
function* itemsAt(text: string, start: number): Generator<Span, number> {
  let depth = 0;
  for (let at = start; ;) {
    ITEM.lastIndex = at;
    const match = ITEM.exec(text);
    if (!match) return text.length;
    const { 0: item, 2: content, 3: colon, index } = match;
    at = index + item.length;
    if (content === undefined) depth += '[{'.includes(item) ? 1 : -1;
    else if (!colon && content !== REDACTED) yield [index + 1, index + 1 + content.length];
    if (depth === 0) return at;
  }
}
