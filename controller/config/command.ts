import type { UserCommand } from './schema';

/** A string runs in a shell; a list does not. */
export const argumentsOf = (command: UserCommand): string[] =>
  typeof command === 'string' ? ['sh', '-c', command] : command;

/** Quotes a word for a POSIX shell, where it needs it. */
export const shellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

/** As the user would type it. */
export const commandText = (command: UserCommand): string =>
  typeof command === 'string' ? command : command.map(shellWord).join(' ');
