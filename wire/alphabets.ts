/** A value keeps its shape if each character is replaced by one from the same alphabet. */
export const ALPHABETS = [
  '0123456789',
  'abcdef',
  'ABCDEF',
  'ghijklmnopqrstuvwxyz',
  'GHIJKLMNOPQRSTUVWXYZ',
];
