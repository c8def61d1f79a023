// The names under which secrets travel.

/** Calls are named from what these leave, so changing them changes ids. Add to `FURTHER_NAME`. */
const SECRET_NAME =
  /password|passwd|passphrase|^(db|smtp|mail|redis|user)?pass$|^auth$|(pwd|secret|token|(api|access|private|secret)key|authorization|cookies?|credentials?|sess(ion)?id|cvv2?|cvc2?|cardnumber|signature|jwt)$/;
/** Named like secrets, but needed to tell calls apart. */
const ORDINARY_NAME = /idempoten|(page|next|continuation)token$/;

const FURTHER_NAME =
  /^(x?auth|requirepass|masterauth|pin|otp|totp|sid|sig|csrf|xsrf)$|(secrets|tokens|signatures|jwts|passcode|(recovery|backup)codes?|secretkeybase|(api|access|private|secret|auth|app|client|session|signing|encryption|master|license|subscription|account|functions)keys?)$/;
/** Language models count their words in tokens. */
const TOKEN_COUNT = /(max|total|prompt|completion|input|output|cached|reasoning)tokens$/;

const SECRET_VARIABLE = /SECRET|TOKEN|PASSW|CREDENTIAL|(^|_)(KEYS?|PASS|PW|SALT|PEPPER)(_|$)/i;
/** A variable that says where a secret is or how it is used, and keys that only sort things. */
const ABOUT_A_SECRET =
  /_(PATH|FILE|DIR|URL|URI|ENDPOINT|HOST|PORT|NAME|HEADER|PREFIX|TYPE|TTL|ISSUER|AUDIENCE|ALGORITHM)$|(PUBLIC|PUBLISHABLE|ROUTING|PARTITION|SORT|CACHE|IDEMPOTENCY)_KEY$|^(OLD)?PWD$/i;

/** Text with no match of this holds no secret's name. */
export const MAY_NAME_SECRET =
  /pass|pwd|secret|token|key|auth|cookie|credential|sess|cvv|cvc|card|sig|jwt|pin|otp|sid|[cx]srf|code/i;

const lettersOf = (name: string): string => name.toLowerCase().replace(/%5[bd]|[^a-z\d]/g, '');

/** Whether a header, field or parameter of this name holds a secret, as a sidecar judges it. */
export function isSecretName(name: string): boolean {
  const letters = lettersOf(name);
  return SECRET_NAME.test(letters) && !ORDINARY_NAME.test(letters);
}

/** The same as the last pass judges it: with plurals, and more kinds of key. */
export function suggestsSecret(name: string): boolean {
  if (!MAY_NAME_SECRET.test(name)) return false;
  const letters = lettersOf(name);
  if (ORDINARY_NAME.test(letters) || TOKEN_COUNT.test(letters)) return false;
  return SECRET_NAME.test(letters) || FURTHER_NAME.test(letters);
}

/** In an environment, unlike in traffic, nearly anything called a key is a secret. */
export function isSecretVariable(name: string): boolean {
  return (SECRET_VARIABLE.test(name) || suggestsSecret(name)) && !ABOUT_A_SECRET.test(name);
}
