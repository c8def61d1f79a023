import type { CallRecord, CallShape } from '../../../wire/call';
import { type Content, contentOf } from '../../../wire/content';
import { PROTOCOL_TRAITS, traitsOf } from '../../../wire/protocols';
import { canonical, compare } from '../../model/fingerprint';
import { groupBy, uniqueBy } from '../../model/group';
import {
  fitsTemplate,
  grammarOf,
  PROSE,
  scrub,
  templateByShape,
  templatesByDifference,
} from './template';
import { trace, type Traced } from './trace';

/** What two healthy runs teach about naming calls. */
export interface Naming {
  /** Configured, or learned where the runs differed. The first that fits wins. */
  operations: OperationTemplate[];
  /** Operations that were the same in both runs, and so are not instances of a template. */
  literals: string[];
  /** Templates for the fields that always name a call, such as the subject of a mail. */
  prose: { fields: readonly string[]; templates: ProseTemplate[] }[];
  /** For each lineage of the healthy runs, the fields that were stable and those that discriminate. */
  lineages: Record<string, { stable: string[]; fields: ContentField[] }>;
}

export interface OperationTemplate {
  template: string;
  /** Absent on a configured template, which applies to every callee. */
  to?: string;
  /** Its ids were never plain words, so `/orders/search` is not an instance of it. */
  sparesWords?: boolean;
  /** How long its ids were. A word of such a length is a random slug that has no digit by chance. */
  lengths?: number[];
}

interface ProseTemplate {
  template: string;
  /** It fits only texts of this length, and not the `literals`, which both runs had. */
  length?: number;
  literals?: string[];
}

export interface ContentField {
  name: string;
  /** Its value is stable only once the ids within it are replaced. */
  scrubbed?: boolean;
}

const ATTEMPT_FIELD = /attempt|retr(y|ies)|nonce|idempot|request.?id/i;
const isPlainWord = (word: string): boolean => /^[a-z]+([_-][a-z]+)*$/.test(word);

export function learnNaming(
  first: CallRecord[],
  second: CallRecord[],
  configured: string[],
): Naming {
  const inSecond = new Set(second.map(({ operation }) => operation));
  const naming: Naming = {
    operations: [
      ...configured.map((template) => ({ template })),
      ...learnOperations(first, second),
    ],
    literals: [...new Set(first.map(({ operation }) => operation))].filter((text) =>
      inSecond.has(text),
    ),
    prose: learnProse(first, second),
    lineages: {},
  };

  const byLineage = (records: CallRecord[]): Map<string, Traced[]> =>
    groupBy(
      trace(records, (call, issued) => templateOf(naming, call, issued)),
      ({ lineage }) => lineage,
    );
  const earlier = byLineage(first);
  for (const [lineage, calls] of byLineage(second)) {
    const before = earlier.get(lineage) ?? calls;
    const stable = fieldsOf(calls).flatMap((name) => {
      const values = (run: Traced[], field: ContentField): string =>
        canonical([...new Set(run.map(({ content }) => valueOf(naming, content, field)))].sort());
      return (
        [{ name }, { name, scrubbed: true }].find(
          (field) => values(before, field) === values(calls, field),
        ) ?? []
      );
    });
    naming.lineages[lineage] = {
      stable: stable.filter((field) => !('scrubbed' in field)).map(({ name }) => name),
      fields: discriminatingFields(naming, calls, stable),
    };
  }
  return naming;
}

function learnProse(first: CallRecord[], second: CallRecord[]): Naming['prose'] {
  return PROTOCOL_TRAITS.flatMap(({ name, identity }) => {
    if (!identity) return [];
    const texts = (records: CallRecord[], field: string): string[] =>
      records
        .filter(({ protocol }) => protocol === name)
        .map((record) => contentOf(record)[field] ?? '');
    const templates = identity.fields.flatMap((field) =>
      proseTemplates(texts(first, field), texts(second, field)),
    );
    return { fields: identity.fields, templates };
  });
}

/** A random code may look like an id in both healthy runs, and by chance like a word in a later one. */
function proseTemplates(first: string[], second: string[]): ProseTemplate[] {
  const literals = first.filter((text) => second.includes(text));
  const withIds = [...first, ...second]
    .filter((text) => !literals.includes(text) && scrub(text) !== text)
    .map((text) => ({ template: scrub(text), length: text.length, literals }));
  const known = uniqueBy(withIds, ({ template, length }) => `${length} ${template}`);
  const named = (texts: string[]): string[] => texts.map((text) => proseOf(text, known));
  const differing = templatesByDifference(PROSE, named(first), named(second));
  return [...differing.map(({ template }) => ({ template })), ...known];
}

function proseOf(text: string, templates: ProseTemplate[]): string {
  const scrubbed = scrub(text);
  const fits = ({ template, length = text.length, literals = [] }: ProseTemplate): boolean =>
    length === text.length && !literals.includes(text) && fitsTemplate(PROSE, template, scrubbed);
  const fitting = templates.filter(fits);
  const isKnown = fitting.some(({ template }) => template === scrubbed);
  return fitting.find(({ length }) => length === undefined || !isKnown)?.template ?? scrubbed;
}

function learnOperations(first: CallRecord[], second: CallRecord[]): OperationTemplate[] {
  const callee = ({ to, protocol }: CallRecord): string => `${protocol} ${to}`;
  const others = groupBy(second, callee);
  const learned = [...groupBy(first, callee)].flatMap(([key, calls]) => {
    const [{ protocol, to }] = calls;
    const grammar = grammarOf(protocol);
    if (!grammar) return [];
    const operations = (records: CallRecord[] = []): string[] =>
      records.map(({ operation }) => operation);
    return templatesByDifference(grammar, operations(calls), operations(others.get(key))).map(
      ({ template, examples }) => ({
        template: templateByShape(grammar, template, new Set()),
        to,
        sparesWords: !examples.some(isPlainWord),
        lengths: [...new Set(examples.map(({ length }) => length))],
      }),
    );
  });
  return uniqueBy(learned, canonical);
}

/** An operation with its volatile parts normalised. */
export function templateOf(
  naming: Pick<Naming, 'operations' | 'literals'>,
  { protocol, to, operation }: CallShape,
  issued: ReadonlySet<string> = new Set(),
): string {
  const grammar = grammarOf(protocol);
  if (!grammar) return operation;
  const words = grammar.split(operation);
  const isLiteral = naming.literals.includes(operation);
  for (const known of naming.operations) {
    if (known.to !== undefined && (known.to !== to || isLiteral)) continue;
    // A configured path applies to every method.
    const template = known.template.startsWith('/')
      ? `${words[0]} ${known.template}`
      : known.template;
    if (!fitsTemplate(grammar, template, operation)) continue;
    const ids = grammar
      .split(template)
      .flatMap((part, at) => (grammar.isPlaceholder(part) ? (words[at] ?? []) : []));
    const isWord = (id: string): boolean =>
      isPlainWord(id) && id.length < 8 && !known.lengths?.includes(id.length);
    if (!known.sparesWords || !ids.some(isWord)) return template;
  }
  return templateByShape(grammar, operation, issued);
}

/** A call's shape with its ids normalised, for calls that belong to no execution. */
export function shapeOf(call: CallShape): CallShape {
  const { from, to, protocol } = call;
  return { from, to, protocol, operation: templateOf({ operations: [], literals: [] }, call) };
}

export function valueOf(
  naming: Naming,
  content: Content,
  { name, scrubbed }: ContentField,
): string {
  const value = content[name] ?? '';
  if (!scrubbed) return value;
  const learned = naming.prose.flatMap(({ fields, templates }) =>
    fields.includes(name) ? templates : [],
  );
  return proseOf(value, learned);
}

/** The fields of some calls that may discriminate: the path first, then the query, then the body. */
export function fieldsOf(calls: Traced[]): string[] {
  const rank = (name: string): number =>
    ['path', 'query', 'body'].findIndex((part) => name.startsWith(part));
  return [...new Set(calls.flatMap(({ content }) => Object.keys(content)))]
    .filter((name) => !ATTEMPT_FIELD.test(name))
    .sort((a, b) => rank(a) - rank(b) || compare(a, b));
}

/** As few of the candidates as tell the most siblings apart. */
export function discriminatingFields(
  naming: Naming,
  calls: Traced[],
  candidates: ContentField[],
): ContentField[] {
  const identity = calls[0] && traitsOf(calls[0].record.protocol).identity;
  if (identity) return identity.fields.map((name) => ({ name, scrubbed: true }));
  const distinct = (fields: ContentField[]): number =>
    new Set(
      calls.map(({ record, content }) =>
        JSON.stringify([record.parentKey, fields.map((field) => valueOf(naming, content, field))]),
      ),
    ).size;

  const chosen: ContentField[] = [];
  for (let best = distinct(chosen); best < calls.length;) {
    const gains = candidates.map((field) => distinct([...chosen, field]));
    const most = Math.max(best, ...gains);
    const field = most > best && candidates[gains.indexOf(most)];
    if (!field) break;
    chosen.push(field);
    best = most;
  }
  return chosen;
}
