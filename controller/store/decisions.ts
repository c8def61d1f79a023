import { statSync } from 'node:fs';
import { type Document, isSeq } from 'yaml';
import { changeFor } from '../analysis/judge/new-decision';
import { callOf, planId } from '../analysis/search/plan';
import { sharedFolder } from '../config/folders';
import type { Decision, NewDecision, Reasoned, Rule } from '../model/decision';
import type { Invocation } from '../model/invocation';
import { decisionText, readDecisionFile } from './decision-file';
import { NEWEST_FORMAT, readText, removeForGood } from './files';
import { readFormat1Decision } from './format-1/decision';
import { editShared, openShared, openSharedFile, writeShared, settingFields } from './shared-file';
import { slugOf } from './slug';

/** The heading of a file of format 1, and the faults above each of its cases. */
const OWN_COMMENT = /^# To change your mind, edit|^ {2}# .* → .* \[[^\]]+\]$/;

export function readDecisions(root: string): Decision[] {
  return openShared(root, 'decisions').map((shared) => {
    const decision = (shared.format === 1 ? readFormat1Decision : readDecisionFile)(shared);
    if (!decision.edited) return decision;
    // What had to change, and when that was said, belong to the answer that was replaced.
    const at = statSync(decision.file).mtime.toISOString();
    return { ...decision, at, change: changeFor(decision) };
  });
}

/** Rewrites an old file in the newest format, with its comments. Returns whether it was old. */
export function upgradeDecision(decision: Decision, given: Invocation['flags'] = {}): boolean {
  const { file, run } = decision;
  const { format } = openSharedFile(file);
  if (format === NEWEST_FORMAT) return false;
  if (format > 1) {
    editShared(file, (document) => {
      document.set('formatVersion', NEWEST_FORMAT);
      if (document.has('outcome')) document.set('decidedIn', format);
    });
    return true;
  }
  const comments = readText(file)
    .split(/\r?\n/)
    .filter((line) => /^\s*#/.test(line) && !OWN_COMMENT.test(line))
    .map((line) => `${line.trim()}\n`);
  const flags = { ...run.flags, ...given };
  writeShared(file, decisionText({ ...decision, run: { ...run, flags } }) + comments.join(''));
  return true;
}

function editDecision(decision: Decision, edit: (document: Document) => void): void {
  upgradeDecision(decision);
  editShared(decision.file, edit);
}

function append(decision: Decision, list: string, item: object): void {
  editDecision(decision, (document) => {
    if (!isSeq(document.get(list))) document.set(list, document.createNode([]));
    document.addIn([list], document.createNode(item));
  });
}

function decisionFileName({ id, subject, cases }: NewDecision): string {
  const [call] = cases.flatMap(({ plan }) => plan).map(callOf);
  const about =
    subject.type === 'harm' ? `every ${subject.harm}` : `${call?.to} ${call?.operation}`;
  return `${slugOf(about)}-${id}.yaml`;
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
  const signed = answer;
  editDecision(decision, settingFields({ answer, reason, by, agent, at, signed, change }));
}

export const addRule = (decision: Decision, added: Rule): void => append(decision, 'rules', added);

export function retireCase(decision: Decision, index: number, retired: Reasoned): void {
  append(decision, 'retired', { case: planId(decision.cases[index]?.plan ?? []), ...retired });
}
