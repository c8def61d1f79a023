// The YAML files under heckler/: one for each thing recorded, so that branches merge cleanly.
import { Document, Scalar, visit } from 'yaml';
import { z } from 'zod';
import { refuseUnfinishedUpgrade, sharedFiles, type SharedKind } from '../config/shared-files';
import { readYaml, type YamlFile } from '../config/yaml';
import { checkVersion, NEWEST_FORMAT, writeWhole } from './files';
import { whileLocked } from './lock';

/** Folded lines and block texts do not all read back as they were written. */
const STYLE = { lineWidth: 0, doubleQuotedAsJSON: true, flowCollectionPadding: true };

/** Text with a line break, an unseen character or an outer space, and YAML's merge key. */
const NEEDS_QUOTES = /[\p{C}\p{Zl}\p{Zp}]|^\s|\s$|^<<$/u;

/** Who recorded something, and when. */
export const signature = {
  by: z.coerce.string(),
  agent: z.coerce.string().optional(),
  at: z.string(),
};

/** YAML reads a key with nothing after it as null. */
export const reasonText = z.coerce
  .string()
  .nullable()
  .transform((text) => text ?? '');

export const reasoned = z.strictObject({ reason: reasonText, ...signature });

export interface SharedFile extends YamlFile {
  file: string;
  format: number;
}

export function openShared(root: string, kind: SharedKind): SharedFile[] {
  refuseUnfinishedUpgrade(root);
  return sharedFiles(root, kind).map(openSharedFile);
}

export function openSharedFile(file: string): SharedFile {
  const yaml = readYaml(file, 'damaged-file');
  checkVersion(yaml.data, file);
  return { ...yaml, file, format: yaml.data.formatVersion as number };
}

export function readShared<T>(root: string, kind: SharedKind, schema: z.ZodType<T>): T[] {
  return openShared(root, kind).map((shared) => shared.as(schema));
}

export function sharedText(data: object, decorate?: (document: Document) => void): string {
  const document = new Document(
    { formatVersion: NEWEST_FORMAT, ...data },
    { aliasDuplicateObjects: false },
  );
  decorate?.(document);
  return textOf(document);
}

export function writeShared(file: string, text: string): void {
  writeWhole(file, text, { flush: true });
}

/** A file's text after a change that keeps its comments. */
function editedText(file: string, edit: (document: Document) => void): string {
  const document = readYaml(file, 'damaged-file').document.clone();
  edit(document);
  return textOf(document);
}

/** An edit that sets these keys, and removes those that are undefined. */
export const settingFields =
  (fields: object) =>
  (document: Document): void => {
    for (const [key, value] of Object.entries(fields)) {
      if (value === undefined) document.delete(key);
      else document.set(key, document.createNode(value));
    }
  };

export function editShared(file: string, edit: (document: Document) => void): void {
  whileLocked(file, () => writeShared(file, editedText(file, edit)));
}

function textOf(document: Document): string {
  visit(document, {
    Scalar(_, scalar) {
      if (typeof scalar.value === 'string' && NEEDS_QUOTES.test(scalar.value))
        scalar.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return document.toString(STYLE);
}
