// Takes out of a runner's arguments what Heckler is about to say otherwise.
import type { ShellWord } from './shell-words';

export interface OptionsToDrop {
  /** Options that take no value. */
  switches?: RegExp;
  /** Options that take one, after `=` or as the next word. */
  valued?: RegExp;
}

export function withoutOptions(
  args: ShellWord[],
  { switches, valued }: OptionsToDrop,
): ShellWord[] {
  return args.filter(({ text }, at) => {
    const [name = ''] = text.split('=');
    return !switches?.test(name) && !valued?.test(name) && !valued?.test(args[at - 1]?.text ?? '');
  });
}

/**
 * Without the words that choose files. One that follows an option is that option's value, unless
 * `switches` knows better; if it does choose files, the report of the run will show it.
 */
export function withoutFiles(args: ShellWord[], switches: RegExp): ShellWord[] {
  return args.filter(({ text }, at) => {
    const previous = args[at - 1]?.text ?? '--';
    const isValue = /^-[^=]+$/.test(previous) && previous !== '--' && !switches.test(previous);
    return text !== '--' && (text.startsWith('-') || text.startsWith('$') || isValue);
  });
}

export function valueOfOption(args: ShellWord[], option: RegExp): string | undefined {
  const at = args.findLastIndex(({ text }) => option.test(text.split('=')[0] ?? ''));
  return at < 0 ? undefined : (args[at]?.text.split(/=([^]*)/)[1] ?? args[at + 1]?.text);
}

/** A regular expression for just this text, which survives any shell and any parser of options. */
export const literalPattern = (text: string): string =>
  text.replace(/[^\w ]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
