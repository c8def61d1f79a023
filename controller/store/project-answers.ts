// One short file for each answer about records or a blind spot.
import { z } from 'zod';
import { sharedFolder } from '../config/folders';
import { ANSWERS } from '../model/decision';
import { PROJECT_KINDS, type ProjectAnswer } from '../model/project-question';
import {
  editShared,
  openShared,
  reasonText,
  settingFields,
  sharedText,
  signature,
  writeShared,
} from './shared-file';
import { slugOf } from './slug';

const FOLDERS = { records: 'records', 'blind-spot': 'blind-spots' } as const;

const answerFile = z.object({
  id: z.string(),
  type: z.string(),
  name: z.coerce.string(),
  answer: z.enum(ANSWERS),
  reason: reasonText,
  ...signature,
});

export const readProjectAnswers = (root: string): ProjectAnswer[] =>
  PROJECT_KINDS.flatMap((kind) =>
    openShared(root, FOLDERS[kind]).map(({ as, file }) => ({ ...as(answerFile), kind, file })),
  );

export function writeProjectAnswer(
  root: string,
  { kind, ...fields }: Omit<ProjectAnswer, 'file'>,
): ProjectAnswer {
  const name = `${slugOf(fields.name)}-${fields.id}.yaml`;
  const file = sharedFolder(root, FOLDERS[kind], name);
  writeShared(file, sharedText(fields));
  return { kind, ...fields, file };
}

/** Keeps the file's comments. */
export function changeProjectAnswer({ file, answer, reason, by, agent, at }: ProjectAnswer): void {
  editShared(file, settingFields({ answer, reason, by, agent, at }));
}
