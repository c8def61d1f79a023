import { EXECUTION_HEADER } from '../../../wire/mark';

/** Where AWS's SigV4, and HTTP signatures (RFC 9421 and its draft), list the fields that they cover. */
const LISTS = ['authorization', 'signature-input', 'signature'];
const NAMES_MARK = new RegExp(EXECUTION_HEADER, 'i');

/** Whether a request's signature covers its mark, which must then pass exactly as it is. */
export function signsMark(target: string, header: (name: string) => string | undefined): boolean {
  if (header(EXECUTION_HEADER) === undefined) return false;
  return NAMES_MARK.test(target) || LISTS.some((list) => NAMES_MARK.test(header(list) ?? ''));
}
