import { statSync } from 'node:fs';
import { isSeq } from 'yaml';
import { changeFor } from '../analysis/judge/must-change';
import { callOf } from '../analysis/search/plan';
import { sharedFolder } from '../config/folders';
import type { Decision, NewDecision, Reasoned, Rule } from '../model/decision';
import type { Format } from '../model/format';
import type { DecisionFile } from './decision-file/decision-file';
import { FORMAT_1 } from './decision-file/format-1';
import { FORMAT_2 } from './decision-file/format-2';
import { removeForGood } from './files';
import { editShared, openShared, writeShared } from './shared-file';

const LONGEST_SLUG = 48;

export const formatOfDecision = ({ subject }: NewDecision): Format =>
  subject.type === 'inventory' ? 1 : 2;

const fileIn = (format: Format): DecisionFile => (format === 1 ? FORMAT_1 : FORMAT_2);

export function readDecisions(root: string): Decision[] {
  return openShared(root, 'decisions').map((shared) => {
    const decision = fileIn(shared.format).read(shared);
    if (!decision.edited) return decision;
    // What had to change, and when that was said, belong to the answer that was replaced.
    const at = statSync(decision.file).mtime.toISOString();
    return { ...decision, at, change: changeFor(decision) };
  });
}

export const decisionText = (decision: NewDecision): string =>
  fileIn(formatOfDecision(decision)).text(decision);

export function decisionFileName({ id, subject, cases }: NewDecision): string {
  const [call] = cases.flatMap(({ plan }) => plan).map(callOf);
  const about =
    subject.type === 'harm' ? `every ${subject.harm}` : `${call?.to} ${call?.operation}`;
  const slug = about
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LONGEST_SLUG)
    .replace(/^-|-$/g, '');
  return `${slug}-${id}.yaml`;
}

export function writeDecision(root: string, decision: NewDecision): Decision {
  const file = sharedFolder(root, 'decisions', decisionFileName(decision));
  writeShared(file, decisionText(decision));
  return { ...decision, file };
}

export const removeDecision = ({ file }: Decision): void => removeForGood(file);

export function changeAnswer(
  decision: Decision,
  { answer, change, reason, by, agent, at }: Reasoned & Pick<Decision, 'answer' | 'change'>,
): void {
  const signed = formatOfDecision(decision) === 1 ? undefined : answer;
  editShared(decision.file, (document) => {
    for (const [key, value] of Object.entries({ answer, reason, by, agent, at, signed, change })) {
      if (value === undefined) document.delete(key);
      else document.set(key, document.createNode(value));
    }
  });
}

export function addRule({ file }: Decision, added: Rule): void {
  editShared(file, (document) => {
    if (!isSeq(document.get('rules'))) document.set('rules', document.createNode([]));
    document.addIn(['rules'], document.createNode(added));
  });
}

export function retireCase(decision: Decision, index: number, retired: Reasoned): void {
  editShared(decision.file, (document) =>
    fileIn(formatOfDecision(decision)).retire(document, decision, index, retired),
  );
}
