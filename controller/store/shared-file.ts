// The YAML files under heckler/: one for each thing recorded, so that branches merge cleanly.
import { Document } from 'yaml';
import { z } from 'zod';
import { sharedFolder } from '../config/folders';
import { readYaml } from '../config/yaml';
import { checkVersion, filesIn, FORMAT_VERSION, writeWhole } from './files';
import { whileLocked } from './lock';

const STYLE = { lineWidth: 100 };

/** Who recorded something, and when. */
export const signature = {
  by: z.coerce.string(),
  agent: z.coerce.string().optional(),
  at: z.string(),
};

export function readShared<T>(
  root: string,
  folder: string,
  schema: z.ZodType<T>,
): (T & { file: string })[] {
  return filesIn(sharedFolder(root, folder), /\.ya?ml$/).map((file) => {
    const yaml = readYaml(file, 'damaged-file');
    checkVersion(yaml.data, file);
    return { ...yaml.as(schema), file };
  });
}

export function writeShared(
  file: string,
  data: object,
  decorate?: (document: Document) => void,
): void {
  const document = new Document(
    { formatVersion: FORMAT_VERSION, ...data },
    { aliasDuplicateObjects: false },
  );
  decorate?.(document);
  writeWhole(file, document.toString(STYLE));
}

/** Changes a file in place, keeping its comments. */
export function editShared(file: string, edit: (document: Document) => void): void {
  whileLocked(file, () => {
    const document = readYaml(file, 'damaged-file').document.clone();
    edit(document);
    writeWhole(file, document.toString(STYLE));
  });
}
