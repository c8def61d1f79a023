// Reads just enough of a shell script to find its commands, and to replace one and leave the rest.

export interface ShellWord {
  /** As it was written. */
  raw: string;
  /** Without its quotes. Expansions stay as they were written. */
  text: string;
  start: number;
  end: number;
}

const SUBSTITUTION = String.raw`\$\((?:[^()]|\([^()]*\))*\)|\$\{[^}]*\}|\x60[^\x60]*\x60`;
const QUOTED = String.raw`'[^']*'|"(?:\\[^]|[^"\\])*"|\\[^]`;
const TOKEN = new RegExp(
  [
    String.raw`[ \t]+|\\\n|#.*`,
    String.raw`(?<redirection>\d*[<>]+[&|]?)`,
    String.raw`(?<separator>[;&|()\n])`,
    String.raw`(?<word>(?:${QUOTED}|${SUBSTITUTION}|[^ \t\n;&|()<>'"\\])+)`,
  ].join('|'),
  'gy',
);

/** Each command's words, up to its first redirection. None at all if the script cannot be read. */
export function commandsIn(script: string): ShellWord[][] {
  const commands: ShellWord[][] = [[]];
  let redirected = false;
  let end = 0;
  for (const { 0: raw, index: start, groups = {} } of script.matchAll(TOKEN)) {
    end = start + raw.length;
    if (groups.separator) commands.push([]);
    if (groups.word && !redirected) commands.at(-1)?.push({ raw, text: unquoted(raw), start, end });
    redirected = !groups.separator && (redirected || groups.redirection !== undefined);
  }
  return end === script.length ? commands.filter((words) => words.length > 0) : [];
}

const unquoted = (raw: string): string =>
  raw.replace(new RegExp(QUOTED, 'g'), (part) => {
    if (part.startsWith("'")) return part.slice(1, -1);
    if (part.startsWith('"')) return part.slice(1, -1).replace(/\\([$`"\\])/g, '$1');
    return part === '\\\n' ? '' : part.slice(1);
  });

export const asWritten = (words: ShellWord[]): string => words.map(({ raw }) => raw).join(' ');
