import { EXECUTION_HEADER } from '../../../wire/mark';

const NAMES_MARK = new RegExp(EXECUTION_HEADER, 'i');

/**
 * Whether a request's signature covers its mark, which must then pass exactly as it is. A scheme
 * lists the fields that it covers, in the query or in a header, and each scheme chooses its own.
 */
export function signsMark(target: string, fields: [name: string, value: string][]): boolean {
  if (!fields.some(([name]) => name.toLowerCase() === EXECUTION_HEADER)) return false;
  return NAMES_MARK.test(target) || fields.some(([, value]) => NAMES_MARK.test(value));
}
