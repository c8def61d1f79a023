import { QUEUE } from '../../../wire/protocols/redis';
import { isSecretName, REDACTED } from '../../../wire/redaction';
import type { CallHead, Capture, ReplyCapture } from '../../recording/tap';
import { captureJson, clip, TEXT_BUDGET } from '../ordered/evidence';
import type { InjectedError } from '../ordered/exchange';
import { wordsFor } from '../server-words';
import { type RedisCommand, firstKey, isCall, mayWrite } from './commands';
import type { RedisValue, ValueReader } from './value';

const LONGEST_KEY = 200;
/** Prefixes that blame the command, not the server. */
const CLIENT_ERRORS = /^(ERR|WRONG\w+|NO(AUTH|PERM|SCRIPT|GROUP)|EXECABORT|BUSY(KEY|GROUP))$/;

/** What one call asks for: a command, or all the commands of a transaction. */
export class RedisRequest {
  private readonly commands: RedisValue[][] = [];
  private readonly secrets: string[] = [];
  private key?: string;
  private write = false;
  private size = 0;
  private room = TEXT_BUDGET;
  /** It names a secret, which its reply may therefore hold. */
  secret = false;

  add(command: RedisCommand, size: number): this {
    this.size += size;
    if (!isCall(command)) return this;
    this.key ??= firstKey(command);
    this.write ||= mayWrite(command);
    this.secret ||= command.slice(1).some(namesSecret);
    if (this.room <= 0) return this;
    const args = redactCommand(command, this.secrets);
    this.room -= JSON.stringify(args).length;
    this.commands.push(args);
    return this;
  }

  head(name: string): CallHead {
    const operation = this.key === undefined ? name : `${name} ${clip(this.key, LONGEST_KEY)}`;
    return { protocol: 'redis', operation, write: this.write };
  }

  /** For a command that only joins a transaction, and so changes nothing yet. */
  queuingHead(name: string): CallHead {
    return { ...this.head(`${QUEUE} ${name}`), write: false };
  }

  capture(name: string): Capture {
    const args = name === 'EXEC' ? [name, ...this.commands] : this.commands[0];
    return captureJson({ args }, this.size, this.secrets);
  }
}

export function captureReply({ type, value, size }: ValueReader, secret: boolean): ReplyCapture {
  if (type === '-' || type === '!') return captureError(String(value), size, secret);
  const secrets: string[] = [];
  const isSecret = secret && value !== null && '$=*%~'.includes(type);
  const shown = isSecret ? hide(value, secrets) : redact([value], secrets)[0];
  return { ...captureJson({ value: shown }, size, secrets), result: 'OK', class: 'success' };
}

/** Stands for the reply to a blocking command that is still waiting. */
export const BLOCKED: ReplyCapture = { ...captureJson({}, 0), result: 'BLOCKED', class: 'success' };

export function refusal(code = 'ERR', closes = false): InjectedError {
  const text = `${code} ${wordsFor('redis', code)}`;
  const bytes = Buffer.from(`-${text}\r\n`);
  const capture = { ...captureError(text, bytes.length), class: 'server-error' } as const;
  return { bytes, capture, closes };
}

function captureError(text: string, size: number, secret = false): ReplyCapture {
  const result = /^[A-Z]+\b/.exec(text)?.[0] ?? 'ERR';
  const blame = CLIENT_ERRORS.test(result) ? 'client-error' : 'server-error';
  return { ...captureJson({ error: secret ? result : text }, size), result, class: blame };
}

function redactCommand(command: RedisCommand, secrets: string[]): RedisValue[] {
  // MIGRATE carries another server's password among its options.
  if (command[0] !== 'MIGRATE' && !namesSecret(command[1])) return redact(command, secrets);
  return command.map((arg, index) => (index < 2 ? arg : hide(arg, secrets)));
}

/** Keys and fields come just before their values, in commands and in replies alike. */
function redact(values: RedisValue[], secrets: string[]): RedisValue[] {
  return values.map((value, index) => {
    if (namesSecret(values[index - 1])) return hide(value, secrets);
    return Array.isArray(value) ? redact(value, secrets) : value;
  });
}

function hide(value: RedisValue, secrets: string[]): string {
  if (typeof value === 'string') secrets.push(value);
  return REDACTED;
}

function namesSecret(value: RedisValue | undefined): boolean {
  return (
    typeof value === 'string' && /^[\w:.{}-]+$/.test(value) && value.split(':').some(isSecretName)
  );
}
