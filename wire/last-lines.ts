/** The end of a program's output, which is where it says what went wrong. */
export const lastLines = (text: string, count = 30): string =>
  text.trimEnd().split('\n').slice(-count).join('\n');
