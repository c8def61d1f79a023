// Records and blind spots are short questions, so all of them fit on one screen.
import type { Question } from '../../model/result/question';
import { KIND_TITLES, ofKind } from '../text/questions';
import { BLANK, bullets, command, type Line, section } from './lines';

const INDENT = 5;

/** `listed` may cut a long list short. */
export function projectQuestionLines(
  questions: Question[],
  listed = (all: Question[], draw: (question: Question, index: number) => Line[]): Line[] =>
    all.flatMap(draw),
): Line[] {
  return (['blind-spot', 'records'] as const).flatMap((kind) => {
    const open = ofKind(questions, kind);
    const [first] = open;
    if (!first) return [];
    const together = command(`All at once: heckler decide --kind ${kind} allow --reason "..."`, 2);
    return section(`${KIND_TITLES[kind]} (${open.length})`, [
      ...listed(open, (question, index) => shortLines(question, index + 1)),
      BLANK,
      ...meaningLines(first),
      command(`heckler decide ${open.length > 1 ? 'ID' : first.id} allow|forbid --reason "..."`, 2),
      ...(open.length > 1 ? [together] : []),
    ]);
  });
}

export function shortLines({ id, text, remedy }: Question, number: number): Line[] {
  return [
    { text: `${number}. ${text} [${id}]`, indent: 2 },
    ...(remedy ? [{ text: remedy, indent: INDENT, style: 'dim' as const }] : []),
  ];
}

export const meaningLines = ({ options }: Question, indent = 2): Line[] =>
  bullets(
    options.map(({ answer, meaning }) => `${answer}: ${meaning}`),
    indent,
  );
