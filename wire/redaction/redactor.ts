import { isProse } from './assignments';
import { type DataRedaction, redactData } from './data';
import { decodings } from './encodings';
import { FirstPass } from './first-pass';
import { mayBeJson, redactJson } from './json-text';
import { KnownValues } from './known-values';
import { isSecretVariable, MAY_NAME_SECRET, suggestsSecret } from './names';
import { isPairedWithSecretName, secretsInPairs } from './pairs';
import { placesOfSecrets } from './places';
import { RecentTexts } from './recent-texts';
import type { SecretSources } from './sources';
import { REDACTED, redactSpans, type SecretSink, type Span } from './span';

/** How many encodings, one inside the other, are taken off. */
const DEEPEST = 8;
const COLOUR = '\x1b[';
/** Whoever knows such an address may use it. */
const SECRET_ADDRESS = /(WEBHOOK|SECRET)\w*_UR[LI]$|DSN$/;
const KEY_IN_ADDRESS = /(?=[a-z]*\d)[a-z\d]{20,}/gi;

const forget: SecretSink = () => {};

const holdsSecret: DataRedaction['holdsSecret'] = (key, holder) =>
  suggestsSecret(key) || isPairedWithSecretName(key, holder);

/**
 * The last pass, for all that is stored or shown. It removes secrets by name, by shape and by the
 * values that it has been given or has learned, through any nesting of encodings.
 */
export class Redactor {
  /** Removes less, but depends on nothing that has been learned. */
  readonly firstPass: FirstPass;
  private readonly known = new KnownValues(() => (this.withoutKnown = new RecentTexts()));
  /** Texts that hold none of the values known so far. */
  private withoutKnown = new RecentTexts();
  /** Texts in which no name, shape or pattern shows a secret. */
  private readonly plain = new RecentTexts();
  /** Texts that have taught all that they can. */
  private readonly studied = new RecentTexts();

  constructor(patterns: string[]) {
    this.firstPass = new FirstPass(patterns);
  }

  /** Keeps the layout of the text, and JSON stays JSON. */
  text(text: string): string {
    return this.redactText(text, forget);
  }

  value(data: unknown): unknown {
    return this.valueAt('', data);
  }

  /** For a value that stands at a path such as `body.user.password`, which may show what it is. */
  valueAt(path: string, data: unknown): unknown {
    const how: DataRedaction = { holdsSecret, text: (text) => this.text(text), found: forget };
    return redactData(data, how, path.split('.').some(suggestsSecret));
  }

  /** Removes known values alone, and so leaves a name such as `GET token:17` whole. */
  name(text: string): string {
    return redactSpans(text, this.knownAnywhereIn(text));
  }

  /** Where a text has a known value, or matches one of the user's patterns. */
  placesOfKnown(text: string): Span[] {
    return [...this.knownAnywhereIn(text), ...this.patternsIn(text)];
  }

  /** `name` for every text in plain data. */
  names(data: unknown): unknown {
    const text = (inner: string): string => this.name(inner);
    return redactData(data, { holdsSecret: () => false, text, found: forget });
  }

  /** From now on these are removed wherever they stand, unless they are short or ordinary. */
  addSecrets(values: Iterable<string>): void {
    for (const value of values) this.known.add(value);
  }

  /** Adds the values of the variables that are named as secrets, and any secret within the others. */
  learnVariables(variables: SecretSources['variables'][number]): void {
    for (const [name, value] of Object.entries(variables)) {
      if (!value) continue;
      if (isSecretVariable(name)) this.known.add(value);
      else if (SECRET_ADDRESS.test(name)) this.addSecrets(value.match(KEY_IN_ADDRESS) ?? []);
      this.learn(value);
    }
  }

  /** Adds every value that a name or a shape in this text or data shows to be a secret. */
  learn(data: unknown): void {
    const values = new Set<string>();
    const found: SecretSink = (value) => values.add(value);
    const study = (text: string): string => {
      if (this.plain.has(text) || this.studied.has(text)) return text;
      if (this.redactText(text, found) !== text) this.studied.add(text);
      return text;
    };
    redactData(data, { holdsSecret, text: study, found });
    this.addSecrets(values);
  }

  /** Stops looking for the plain words, among the secrets so far, that these names contain. */
  spare(names: string[]): void {
    this.known.spare(names);
  }

  private knownAnywhereIn(text: string): Span[] {
    if (this.withoutKnown.has(text)) return [];
    const spans = this.knownIn(text, 0);
    if (spans.length === 0) this.withoutKnown.add(text);
    return spans;
  }

  private knownIn(text: string, depth: number): Span[] {
    const nested = (depth < DEEPEST ? decodings(text) : []).flatMap((inner) =>
      this.knownIn(inner.text, depth + 1).map(inner.origin),
    );
    return [...this.known.placesIn(text), ...nested];
  }

  private redactText(text: string, found: SecretSink): string {
    if (this.plain.has(text) && this.knownAnywhereIn(text).length === 0) return text;
    const redacted = this.redactAfresh(text, found);
    if (redacted === text) for (const texts of [this.plain, this.withoutKnown]) texts.add(text);
    return redacted;
  }

  private redactAfresh(text: string, found: SecretSink): string {
    const json = mayBeJson(text) ? this.redactJsonText(text, found) : null;
    return this.firstPass.matches(json ?? redactSpans(text, this.spansIn(text, found, 0)));
  }

  private redactJsonText(text: string, found: SecretSink): string | null {
    const paired = MAY_NAME_SECRET.test(text) ? [...secretsInPairs(text)] : [];
    // Text in brackets, such as `[1] Done`, only starts like JSON, and must teach nothing as such.
    const secrets: string[] = [];
    const keep: SecretSink = (value) => secrets.push(value);
    const json = redactJson(text, {
      isSecretName: suggestsSecret,
      text: (inner) => this.redactText(inner, keep),
      found: keep,
      secretsAt: new Set(paired.map(([start]) => start)),
    });
    if (json !== null) secrets.forEach((value) => found(value));
    return json;
  }

  private spansIn(text: string, found: SecretSink, depth: number): Span[] {
    const spans = [...this.known.placesIn(text)];
    for (const reading of readingsOf(text, depth)) {
      for (const span of placesOfSecrets(reading)) {
        const value = reading.slice(...span);
        if (value === '' || value === '+') continue;
        if (!isProse(reading, span)) found(value);
        spans.push(span);
      }
    }
    if (depth > 0) for (const span of this.patternsIn(text)) spans.push(span);
    for (const inner of depth < DEEPEST ? decodings(text) : []) {
      for (const span of this.spansIn(inner.text, found, depth + 1)) spans.push(inner.origin(span));
    }
    return spans;
  }

  private *patternsIn(text: string): Generator<Span> {
    for (const pattern of this.firstPass.patterns) {
      for (const { 0: match, index } of text.matchAll(pattern)) {
        if (!REDACTED.includes(match)) yield [index, index + match.length];
      }
    }
  }
}

/** Colours hide names and values until the next layer, and a plus may be a form's space. */
function readingsOf(text: string, depth: number): string[] {
  if (text.includes(COLOUR)) return [];
  return depth > 0 && text.includes('+') ? [text, text.replaceAll('+', ' ')] : [text];
}
