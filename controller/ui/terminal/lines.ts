// Everything printed passes through here, so that text from traffic cannot act on the terminal.
import { createColors } from 'picocolors';
import { visibleLine, visibleText } from '../text/visible-text';

const WIDEST = 100;

export type Style = 'bold' | 'dim' | 'red' | 'green' | 'yellow' | 'cyan';

export interface Line {
  text: string;
  style?: Style;
  indent?: number;
  /** How much further in its folded lines start; by default, past a bullet or a number. */
  hang?: number;
  /** Never folded, so that it can be copied. */
  verbatim?: boolean;
}

export const BLANK: Line = { text: '' };

export const heading = (text: string): Line[] => [BLANK, { text, style: 'bold' }];

export const command = (text: string, indent = 0): Line => ({
  text,
  indent,
  style: 'cyan',
  verbatim: true,
});

/** A heading and its lines, or nothing when there are none. */
export const section = (title: string, lines: Line[]): Line[] =>
  lines.length > 0 ? [...heading(title), ...lines] : [];

export const bullets = (texts: string[], indent = 2): Line[] =>
  texts.map((text) => ({ text: `- ${text}`, indent }));

/** Another program's output, behind a bar: CI systems obey lines that start with `::`. */
export function quoted(output: string, indent = 2): Line[] {
  if (output.trim() === '') return [];
  return visibleText(output.trimEnd())
    .split('\n')
    .map((line) => ({
      text: `│ ${line.replaceAll('\t', '  ')}`,
      indent,
      style: 'dim',
      verbatim: true,
    }));
}

export function print(stream: NodeJS.WriteStream, lines: Line[]): void {
  const colours = createColors(
    Boolean(stream.isTTY) && !process.env.NO_COLOR && process.env.TERM !== 'dumb',
  );
  const width = stream.isTTY ? Math.min(stream.columns || WIDEST, WIDEST) : Infinity;
  const rendered = lines.flatMap(({ text, style, indent = 0, hang, verbatim }) =>
    fold(visibleLine(text), verbatim ? Infinity : width - indent, hang).map(
      (part) => `${' '.repeat(indent)}${style ? colours[style](part) : part}\n`,
    ),
  );
  stream.write(rendered.join(''));
}

function fold(text: string, width: number, hang = /^(-|\d+\.) /.exec(text)?.[0].length): string[] {
  if (text.length <= width) return [text];
  const margin = ' '.repeat(hang ?? 0);
  const lines: string[] = [];
  for (const word of text.split(' ')) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width)
      lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(last === undefined ? word : margin + word);
  }
  return lines;
}
