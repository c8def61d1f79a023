// Finds the test runners in a command, however deep in scripts, so that one can be given other arguments.
import { posix } from 'node:path';
import { shellWord } from '../../../config/command';
import type { TestRunner } from '../runners/runner';
import { packageScript, type ReadProjectFile } from './package-script';
import { asWritten, commandsIn, type ShellWord } from '../runners/shell-words';

const DEEPEST = 8;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
const KEYWORDS = /^(if|then|else|elif|do|exec|time|[!{])$/;

/** Programs that run another, named among their arguments. Any program may, after `--`. */
const WRAPPERS =
  /^(env|cross-env|dotenvx?|env-cmd|timeout|nice|xvfb-run|c8|nyc|npx|npm|yarn|pnpm|pnpx|node|python[\d.]*|coverage|poetry|pipenv|pdm|hatch|uv)$/;
const INSTALLING = /^(install|add|i|ci|sync|pip)$/;

/** `CI=1 npx playwright test --project api` is settings, launcher and arguments. */
export interface RunnerCall {
  runner: TestRunner;
  settings: ShellWord[];
  launcher: ShellWord[];
  args: ShellWord[];
}

export interface FoundRunners {
  calls: RunnerCall[];
  /** The script, with what `replacement` gives in place of each call. */
  rewrite(replacement: (call: RunnerCall) => string): string;
}

interface Place {
  runners: TestRunner[];
  read: ReadProjectFile;
  cwd: string;
  depth: number;
}

export const findRunners = (
  script: string,
  runners: TestRunner[],
  read: ReadProjectFile,
): Promise<FoundRunners> => inScript(script, { runners, read, cwd: '.', depth: 0 });

/** For a command that the user says leads to a runner: it is trusted to pass on what it is given. */
export function assumeRunner(script: string, runner: TestRunner): FoundRunners {
  const words = commandsIn(script).at(-1) ?? [];
  const { settings, rest } = splitSettings(words);
  const call = { runner, settings, launcher: rest, args: [] };
  return spliced(script, words.length > 0 ? [{ words, found: only(call) }] : []);
}

async function inScript(script: string, place: Place): Promise<FoundRunners> {
  const parts = [];
  let { cwd } = place;
  for (const words of place.depth < DEEPEST ? commandsIn(script) : []) {
    const [program, folder] = words;
    if (program?.text === 'cd' && folder)
      cwd = posix.isAbsolute(folder.text) ? folder.text : posix.join(cwd, folder.text);
    const found = await inCommand(words, { ...place, cwd, depth: place.depth + 1 });
    if (found) parts.push({ words, found });
  }
  return spliced(script, parts);
}

async function inCommand(words: ShellWord[], place: Place): Promise<FoundRunners | undefined> {
  for (const start of programPositions(words)) {
    const [before, rest] = [words.slice(0, start), words.slice(start)];
    const inner = await packageScript(rest, place.cwd, place.read);
    const nested = inner ?? shellScript(rest, place.cwd);
    if (nested) {
      const found = await inScript(nested.script, { ...place, cwd: nested.folder });
      if (found.calls.length === 0) return undefined;
      return {
        calls: found.calls,
        rewrite: (replacement) =>
          `${asWritten(before)} ${nested.launch(found.rewrite(replacement))}`,
      };
    }
    const texts = rest.map(({ text }) => text);
    const read: ReadProjectFile = (path) =>
      place.read(posix.isAbsolute(path) ? path : posix.join(place.cwd, path));
    for (const runner of place.runners) {
      const length = await runner.recognise(texts, read);
      if (length === 0) continue;
      const { settings, rest: wrappers } = splitSettings(before);
      const launcher = [...wrappers, ...rest.slice(0, length)];
      return only({ runner, settings, launcher, args: rest.slice(length) });
    }
  }
  return undefined;
}

/** Where the name of a program may stand. */
function programPositions(words: ShellWord[]): number[] {
  const texts = words.map(({ text }) => text);
  const first = texts.findIndex((text) => !ASSIGNMENT.test(text) && !KEYWORDS.test(text));
  if (first < 0 || INSTALLING.test(texts[first + 1] ?? '') || texts.includes('pip')) return [];
  const wraps = WRAPPERS.test(posix.basename(texts[first] ?? ''));
  const dashes = texts.indexOf('--');
  return [...texts.keys()].filter(
    (at) => at === first || (at > first && (wraps || (dashes >= 0 && at > dashes))),
  );
}

/** The words up to the last that sets a variable, which has to happen before Heckler adds to it. */
function splitSettings(words: ShellWord[]): { settings: ShellWord[]; rest: ShellWord[] } {
  const isSetting = ({ text }: ShellWord): boolean => ASSIGNMENT.test(text) || KEYWORDS.test(text);
  const count = words.findLastIndex(isSetting) + 1;
  return { settings: words.slice(0, count), rest: words.slice(count) };
}

/** `sh -c SCRIPT` */
function shellScript(
  words: ShellWord[],
  folder: string,
): { script: string; folder: string; launch(script: string): string } | undefined {
  const [shell, option, script, ...args] = words;
  if (!shell || !option || !script) return undefined;
  if (!/^(ba|da|z|a)?sh$/.test(posix.basename(shell.text)) || !/^-\w*c\w*$/.test(option.text))
    return undefined;
  // In double quotes, the shell outside would have filled in the variables.
  if (!script.raw.startsWith("'") && /[$`]/.test(script.raw)) return undefined;
  return {
    script: script.text,
    folder,
    launch: (text) => `${asWritten([shell, option])} ${shellWord(text)} ${asWritten(args)}`,
  };
}

const only = (call: RunnerCall): FoundRunners => ({
  calls: [call],
  rewrite: (replacement) => replacement(call),
});

function spliced(
  script: string,
  parts: { words: ShellWord[]; found: FoundRunners }[],
): FoundRunners {
  return {
    calls: parts.flatMap(({ found }) => found.calls),
    rewrite: (replacement) =>
      parts.reduceRight((text, { words, found }) => {
        const [start, end] = [words[0]?.start, words.at(-1)?.end];
        return text.slice(0, start) + found.rewrite(replacement) + text.slice(end);
      }, script),
  };
}
