// Secrets that are known by how they look.

/** The first group of each is what stays. */
export const SHAPES = [
  /(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----)[^-]+/g,
  /()(?:(?<![\w-])|(?<=%20))eyJ[\w-]{5,}(?:\.[\w-]*){1,4}/g,
  /(\bBearer +)[\w.~+/-]{8,}=*/g,
  /(\bBasic +)(?=[A-Za-z]{0,64}[\d+/=])[A-Za-z\d+/]{8,}=*/g,
  /(:\/\/[^\s:/@"]{0,200}:)[^\s/"]{1,200}(?=@)/g,
  /()\b(?:[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|xox[abpr]-)[\w-]{8,}/g,
  /()\bAKIA[A-Z\d]{16}\b/g,
  /(\b(?:[Ss]et-)?[Cc]ookie: *)[^\r\n"']+/g,
];

/** Most text holds nothing like a secret. V8 runs these scans faster than one that joins them. */
const SUSPECTS = [
  /pass|pwd|secret|token|key|auth|cookie|credential|sess|cvv|cvc|card|signature|jwt/i,
  /eyJ|Bearer |Basic |k_live|k_test|whsec_|gh[pousr]_|github_pat|xox|AKIA/,
  /[2-6]\d{3}[\d +%-]{9}/,
  // A URL, which may hold a password, and JSON escapes, which may spell anything.
  /:\/\/|\\[u/]/,
];

export const isSuspect = (text: string): boolean => SUSPECTS.some((it) => it.test(text));

export const CARD = /(?<![\w-]|\d\.)[2-6]\d{3}(?:(?:[ +-]|%20)?\d){9,12}(?![\w-]|\.\d)/g;
/** Issuers' prefixes and lengths, which keep a tenth of all long ids from passing for cards. */
const ISSUED = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6\d)\d{14}|3[47]\d{13}|3[0689]\d{12})$/;

/** ISO/IEC 7812-1 annex B: the Luhn check. */
export function isCard(written: string): boolean {
  const digits = written.replace(/%20|\D/g, '');
  const sum = [...digits].reverse().reduce((total, digit, place) => {
    const weighted = Number(digit) * (1 + (place % 2));
    return total + (weighted > 9 ? weighted - 9 : weighted);
  }, 0);
  return ISSUED.test(digits) && sum % 10 === 0;
}
