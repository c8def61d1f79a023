// Tells the data of an app's customers from what its code or the test made up, by where a value
// was first seen.
import type { Message } from '../../../wire/call';
import { parseBody } from '../../../wire/content';
import type { Finished } from '../../model/execution';
import { escapePattern } from '../identity/template';

/** A shorter text says nothing about anybody, and occurs inside many names. */
const SHORTEST = 3;
const LONGEST = 200;

/** Mail addresses and long numbers are private even if they come from where Heckler cannot see. */
const ADDRESS_OR_NUMBER = /[\w.+-]+(?:@|%40)[\w-]+(?:\.[\w-]+)+|\+?\b\d{6,}\b/g;

export class PrivateData {
  private readonly sent: string[] = [];
  private readonly read = new Set<string>();
  /** The test got these from the app and only sent them back, as an edit form does. */
  private readonly echoed = new Set<string>();

  constructor(runs: Finished[]) {
    for (const run of runs) this.learn(run);
  }

  wasSentByTest(value: string): boolean {
    return !this.echoed.has(value) && occursIn(this.sent, value);
  }

  /** It came out of a store or a dependency before the app had sent it anywhere. */
  wasRead(value: string): boolean {
    return this.read.has(value);
  }

  /** Replaces the private values inside a name, such as a key, a path or a mail's subject. */
  replaceIn(name: string, replace: (value: string) => string): string {
    const known = [...this.read].filter((value) => name.includes(value));
    const longestFirst = known.sort((a, b) => b.length - a.length).map(wholeWords);
    const pattern = new RegExp([ADDRESS_OR_NUMBER.source, ...longestFirst].join('|'), 'g');
    return name.replace(pattern, (value) => (this.wasSentByTest(value) ? value : replace(value)));
  }

  private noteSent(texts: string[]): void {
    for (const value of this.read) {
      if (occursIn(texts, value) && !occursIn(this.sent, value)) this.echoed.add(value);
    }
    this.sent.push(...texts);
  }

  private learn({ execution, evidence }: Finished): void {
    const sentByApp: string[] = [];
    const note = (data: unknown): void => {
      const values = textsIn(data).filter(({ length }) => length >= SHORTEST && length <= LONGEST);
      for (const value of new Set(values)) {
        if (!occursIn(sentByApp, value)) this.read.add(value).add(value.replaceAll(' ', '%20'));
      }
    };
    for (const { id, parent } of execution.calls) {
      const call = evidence.calls[id];
      if (!call) continue;
      const { operation, query = '', request, reply } = call;
      const asked = [operation, query, request.body, ...textsIn(contentOf(request))];
      if (parent === null) this.noteSent([...asked, ...new URLSearchParams(query).values()]);
      else {
        sentByApp.push(...asked);
        if (reply) note(contentOf(reply));
      }
    }
    note([evidence.rows?.map(({ before }) => before), evidence.observations]);
  }
}

const contentOf = ({ body, headers }: Message): unknown => parseBody(body, headers);

const wholeWords = (value: string): string =>
  `(?<![A-Za-z\\d])${escapePattern(value)}(?![A-Za-z\\d])`;

function occursIn(texts: string[], value: string): boolean {
  return texts.some((text) => text.includes(value) && new RegExp(wholeWords(value)).test(text));
}

function textsIn(data: unknown): string[] {
  if (typeof data === 'object' && data !== null) return Object.values(data).flatMap(textsIn);
  if (typeof data !== 'string') return [];
  // A cache or a JSON column holds a whole record as one text.
  const inner = /^[[{]/.test(data) ? parseBody(data, []) : data;
  return typeof inner === 'string' ? [data] : textsIn(inner);
}
