// Where secrets stand in XML, HTML and multipart forms.
import { suggestsSecret } from './names';
import type { Span } from './span';

const TAG = /<([\w:.-]{1,80})(\s[^<>]{0,4000})?>/g;
const ATTRIBUTE = /(?<![\w:-])([\w:-]{1,40})\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))/dg;
const TEXT_NODE = /<!\[CDATA\[([^]*?)(?:\]\]>|$)|<[^>]*>?|([^<\s](?:[^<]*[^<\s])?)/dg;
/** RFC 7578 §4.2: a part's name, the rest of its head, and its content up to the next boundary. */
const PART = /form-data; *name="([^"]{1,80})"[^\n]{0,300}\n(?:[^\r\n]{1,300}\r?\n){0,8}\r?\n/g;
const BOUNDARY = /\r?\n--|$/g;

export function* secretsInMarkup(text: string): Generator<Span> {
  const unclosed = new Set<string>();
  let covered = 0;
  for (const { 0: tag, 1: element = '', 2: rest = '', index } of text.matchAll(TAG)) {
    const attributes = [...rest.matchAll(ATTRIBUTE)].map((match) => {
      const [start, end] = match.indices!.slice(2).find(Boolean)!;
      const offset = index + 1 + element.length;
      return { name: match[1]!, span: [offset + start, offset + end] as Span };
    });
    const labelled = attributes.some(
      ({ name, span }) => /^(name|id|key|type)$/i.test(name) && suggestsSecret(text.slice(...span)),
    );
    if (!labelled && !suggestsSecret(element.replace(/.*:/, ''))) continue;
    for (const { name, span } of attributes) if (/^(value|content)$/i.test(name)) yield span;

    // The id of a form or a section says what it is about, not what it holds.
    const isLayout = /^(form|div|section|main|label|button|a|input|meta)$/i.test(element);
    if (isLayout || tag.endsWith('/>') || index < covered || unclosed.has(element)) continue;
    const start = index + tag.length;
    const close = text.indexOf(`</${element}`, start);
    if (close < 0) unclosed.add(element);
    // Evidence may have been cut inside the element.
    covered = close >= 0 ? close : text.includes('<', start) ? start : text.length;
    yield* textNodes(text.slice(start, covered), start);
  }
}

function* textNodes(content: string, offset: number): Generator<Span> {
  for (const { indices } of content.matchAll(TEXT_NODE)) {
    const node = indices?.[1] ?? indices?.[2];
    if (node) yield [offset + node[0], offset + node[1]];
  }
}

export function* secretsInParts(text: string): Generator<Span> {
  let covered = 0;
  for (const { 0: head, 1: name = '', index } of text.matchAll(PART)) {
    if (index < covered || !suggestsSecret(name)) continue;
    const start = (BOUNDARY.lastIndex = index + head.length);
    covered = BOUNDARY.exec(text)!.index;
    yield [start, covered];
  }
}
