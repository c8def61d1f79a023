// Reads the YAML files that people edit, with errors that name the line.
import { readFileSync, statSync } from 'node:fs';
import { relative } from 'node:path';
import { closest, distance } from 'fastest-levenshtein';
import {
  type Document,
  isCollection,
  isMap,
  isNode,
  isPair,
  isScalar,
  LineCounter,
  parseDocument,
  visit,
} from 'yaml';
import { z } from 'zod';
import { HecklerError, messageOf } from '../../wire/errors';

export interface YamlFile {
  /** Keeps comments. Clone it before editing. */
  document: Document;
  data: unknown;
  /** Checks the data, and throws an error that names the line of the first fault. */
  as<T>(schema: z.ZodType<T>): T;
}

interface Reading {
  sizeLimit?: number;
  /** Keys whose entries are all text, whatever they look like. */
  textUnder?: string[];
  /** Whether `<<` merges maps. In a file that holds traffic it is a key like any other. */
  merge?: boolean;
}

const CONFLICT_MARKER = /^(<{7}|>{7})( |$)/m;

/** What text that is copied from a page brings along. The parser's words for these mislead. */
const PASTING_MISHAPS = [
  { sign: /^```/m, cause: 'it holds a Markdown fence.', next: 'Remove the lines with ```.' },
  {
    sign: /^[ -]*(\w+:)?\u00a0/m,
    cause: 'it holds a no-break space, which YAML does not take for a space.',
    next: 'Type the spaces on that line again.',
  },
];

/** A command reads each decision several times, and parsing hundreds of them takes seconds. */
const lastRead = new Map<string, { text: string; yaml: YamlFile }>();

export function readYaml(file: string, code: string, reading: Reading = {}): YamlFile {
  const { sizeLimit = Infinity } = reading;
  const name = relative(process.cwd(), file);
  try {
    if (statSync(file).size > sizeLimit) {
      throw new HecklerError(
        code,
        `${name}: the file is larger than ${sizeLimit / 1024} KiB.`,
        'Move long queries and commands into scripts.',
      );
    }
    const text = decode(readFileSync(file));
    const last = lastRead.get(file);
    const yaml = last?.text === text ? last.yaml : parseYaml(text, name, code, reading);
    lastRead.set(file, { text, yaml });
    return yaml;
  } catch (error) {
    if (error instanceof HecklerError) throw error;
    const cause = `${name}: ${messageOf(error)}.`;
    throw new HecklerError(code, cause, 'Check that the file is readable YAML.');
  }
}

function parseYaml(text: string, name: string, code: string, reading: Reading): YamlFile {
  const { textUnder = [], merge = false } = reading;
  const fail = (where: string, cause: string, next: string): never => {
    throw new HecklerError(code, `${where}: ${cause}`, next);
  };
  const lines = new LineCounter();
  const at = (offset = 0): string => `${name}, line ${lines.linePos(offset).line}`;
  const document = parseDocument(text, { lineCounter: lines, prettyErrors: false, merge });

  const conflict = CONFLICT_MARKER.exec(text);
  if (conflict) {
    const next = 'Resolve the conflict, and remove its markers. The file was left as it is.';
    fail(at(conflict.index), 'it holds a merge conflict.', next);
  }
  const [error] = document.errors;
  if (error) {
    for (const { sign, cause, next } of PASTING_MISHAPS) {
      const found = sign.exec(text);
      if (found) fail(at(found.index), cause, `${next} The file was left as it is.`);
    }
    const next = 'Correct the YAML there. The file was left as it is.';
    fail(at(error.pos[0]), `${error.message}.`, next);
  }
  const data: unknown = withTypedText(document, textUnder).toJS() ?? {};

  return {
    document,
    data,
    as(schema) {
      const parsed = schema.safeParse(data);
      if (parsed.success) return parsed.data;
      const issues = parsed.error.issues;
      const issue = (issues.find(({ code }) => code === 'unrecognized_keys') ??
        issues[0]) as z.core.$ZodIssue;
      if (issue.code !== 'unrecognized_keys') {
        const where = at(offsetOf(document, issue.path));
        if (issue.code === 'invalid_type' && isAbsent(data, issue.path))
          return fail(where, `${issue.path.join('.')} is missing.`, 'Add that key.');
        return fail(
          where,
          `${issue.path.join('.') || 'the file'}: ${sentence(issue.message)}`,
          'Correct that value.',
        );
      }
      const [key = ''] = issue.keys;
      const where = at(offsetOf(document, [...issue.path, key]));
      return fail(where, `unknown key "${key}".`, suggest(key, keysAt(schema, issue.path)));
    },
  };
}

const isAbsent = (data: unknown, path: PropertyKey[]): boolean =>
  path.reduce((inner, key) => Object(inner)[key], data) === undefined;

function withTypedText(document: Document, keys: string[]): Document {
  if (keys.length === 0) return document;
  const copy = document.clone();
  visit(copy, {
    Pair(_, { key, value }) {
      if (!isScalar(key) || !keys.includes(String(key.value)) || !isCollection(value)) return;
      // A service may have one of those names too, and then holds more than text.
      const entries = value.items.map((item) => (isPair(item) ? item.value : item));
      if (isMap(value) && value.has('command')) return;
      for (const entry of entries) if (isScalar(entry)) entry.value = entry.source ?? entry.value;
    },
  });
  return copy;
}

export const sentence = (message: string): string =>
  message.replace(/^(Invalid input|Invalid option|Too small|Too big): /, '').replace(/\.?$/, '.');

/** Windows PowerShell saves as UTF-16. Every decoder here drops a byte-order mark. */
function decode(bytes: Buffer): string {
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return new TextDecoder(encoding).decode(bytes).replace(/\r\n?/g, '\n');
}

function offsetOf(document: Document, path: PropertyKey[]): number | undefined {
  if (path.length === 0) return undefined;
  const parent: unknown = document.getIn(path.slice(0, -1), true);
  const node: unknown = isMap(parent)
    ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === path.at(-1))?.key
    : document.getIn(path, true);
  return isNode(node) ? node.range?.[0] : offsetOf(document, path.slice(0, -1));
}

function keysAt(schema: z.ZodType, path: PropertyKey[]): string[] {
  type Json = z.core.JSONSchema.BaseSchema | undefined;
  const found = path.reduce<Json>(
    (at, key) => (at?.properties?.[String(key)] ?? at?.items ?? at?.additionalProperties) as Json,
    z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' }),
  );
  return Object.keys(found?.properties ?? {});
}

function suggest(key: string, known: string[]): string {
  if (known.length === 0) return 'Remove it.';
  const guess = closest(key, known);
  return distance(key, guess) <= Math.max(2, key.length / 2)
    ? `Did you mean "${guess}"?`
    : `Use one of: ${known.join(', ')}.`;
}
