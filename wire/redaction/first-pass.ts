import { ASSIGNMENT, isProse, valueAt } from './assignments';
import { redactData } from './data';
import { mayBeJson, redactJson } from './json-text';
import { isSecretName } from './names';
import { CARD, isCard, isSuspect, SHAPES } from './shapes';
import { REDACTED, type SecretSink } from './span';

/** Multipart fields and XML elements: what stays, the name within it, and then the value. */
const NAMED = [/(\bname="([^"]{1,80})"\r?\n\r?\n)[^\r\n]+/g, /(<([\w:-]{1,80})>)[^<]+(?=<\/|$)/g];

/**
 * Removes what a text itself shows to be a secret, by name, by shape or by the user's patterns.
 * Calls are named from the result, so a change to what it removes changes their ids.
 */
export class FirstPass {
  readonly patterns: RegExp[];

  constructor(
    patterns: string[],
    private readonly found: SecretSink = () => {},
  ) {
    this.patterns = patterns.map((source) => new RegExp(source, 'g'));
  }

  /** Keeps the layout of the text, and JSON stays JSON. */
  readonly text = (text: string): string => {
    const suspect = isSuspect(text);
    if (!suspect && this.patterns.length === 0) return text;
    const json = mayBeJson(text)
      ? redactJson(text, { isSecretName, text: this.text, found: this.found })
      : null;
    return this.matches(json ?? (suspect ? this.plain(text) : text));
  };

  value(data: unknown): unknown {
    return redactData(data, { holdsSecret: isSecretName, text: this.text, found: this.found });
  }

  /** Applies only the user's patterns, and never to what has been redacted already. */
  matches(text: string): string {
    for (const pattern of this.patterns) {
      text = text
        .split(REDACTED)
        .map((part) => part.replace(pattern, (match) => match && this.remove(match)))
        .join(REDACTED);
    }
    return text;
  }

  private plain(text: string): string {
    for (const shape of SHAPES) text = text.replace(shape, this.remove);
    for (const named of NAMED) {
      text = text.replace(named, (all, kept: string, name: string) =>
        isSecretName(name) ? this.remove(all, kept) : all,
      );
    }
    text = text.replace(CARD, (match) => (isCard(match) ? this.remove(match) : match));
    return this.assignments(text);
  }

  private assignments(text: string): string {
    let result = '';
    let copied = 0;
    for (const { 0: lead, 1: name = '', index } of text.matchAll(ASSIGNMENT)) {
      if (index < copied || !isSecretName(name)) continue;
      const value = valueAt(text, index + lead.length);
      if (!value) continue;
      if (!isProse(text, value)) this.found(text.slice(...value));
      result += text.slice(copied, value[0]) + REDACTED;
      copied = value[1];
    }
    return result + text.slice(copied);
  }

  private readonly remove = (match: string, kept = ''): string => {
    this.found(match.slice(kept.length));
    return kept + REDACTED;
  };
}
