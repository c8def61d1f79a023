import { Redactor } from '../../wire/redaction';
import { escapePattern } from '../analysis/identity/template';
import type { Config } from './schema';

const SECRET_NAME = /SECRET|TOKEN|PASSWORD|PASSWD|CREDENTIAL|(API|PRIVATE|ACCESS)_?KEY/i;

/** Shorter values, such as `postgres`, are too often ordinary words as well. */
const SHORTEST_SECRET = 10;

/** The user's patterns, and the values of the environment's secret-looking variables. */
export function secretPatterns({ redact }: Pick<Config, 'redact'>): string[] {
  const values = Object.entries(process.env).flatMap(([name, value = '']) =>
    SECRET_NAME.test(name) && value.length >= SHORTEST_SECRET ? escapePattern(value) : [],
  );
  return [...redact, ...values];
}

export const redactorFor = (config: Pick<Config, 'redact'>, ...more: string[]): Redactor =>
  new Redactor([...secretPatterns(config), ...more.map(escapePattern)]);
