import { REDACTED, type SecretSink } from './span';

/** The last token may be unfinished, because evidence is cut at the capture limit. */
const JSON_TOKEN =
  /\s+|"[^"\\]*(?:\\.[^"\\]*)*(?:"|\\?$)|-?\d[\d.eE+-]*|[{}[\],:]|true|false|null|[a-z-]{1,4}$/y;

export interface JsonRedaction {
  isSecretName: (name: string) => boolean;
  /** Redacts a name, or a value that no name marks as a secret. */
  text: (text: string) => string;
  found: SecretSink;
  /** The offsets at which the contents of further secrets start. */
  secretsAt?: ReadonlySet<number>;
}

export const mayBeJson = (text: string): boolean => /^\s*[{[]/.test(text);

/** Works token by token, to keep the layout and to serve for truncated JSON. Null if not JSON. */
export function redactJson(text: string, how: JsonRedaction): string | null {
  const levels = [{ object: false, secret: false }];
  let result = '';
  let atName = false;
  let secret = false;
  for (let at = 0; at < text.length;) {
    JSON_TOKEN.lastIndex = at;
    const token = JSON_TOKEN.exec(text)?.[0];
    const level = levels.at(-1);
    if (token === undefined || !level) return null;
    const quoted = token.startsWith('"');
    const placed = how.secretsAt?.has(quoted ? at + 1 : at) ?? false;
    at += token.length;

    if (token === '{' || token === '[') levels.push({ object: token === '{', secret });
    else if (token === '}' || token === ']') levels.pop();
    if (token === '{' || token === ':') atName = token === '{';
    else if (token === ',') [atName, secret] = [level.object, level.secret];

    if (!/^["\d-]/.test(token)) result += token;
    else if ((secret || placed) && !atName) {
      how.found(scalarOf(token) ?? token.slice(1));
      result += `"${REDACTED}"`;
    } else result += redactScalar(token, how);
    if (atName && quoted) secret = level.secret || how.isSecretName(token);
  }
  return result;
}

function redactScalar(token: string, how: JsonRedaction): string {
  const content = scalarOf(token);
  if (content === null) return `"${how.text(token.slice(1))}`;
  const redacted = how.text(content);
  return redacted === content ? token : JSON.stringify(redacted);
}

/** Null for a string that was cut short. */
function scalarOf(token: string): string | null {
  try {
    return token.startsWith('"') ? (JSON.parse(token) as string) : token;
  } catch {
    return null;
  }
}
