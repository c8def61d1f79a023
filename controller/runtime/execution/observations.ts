import { messageOf } from '../../../wire/errors';
import { lastLines } from '../../../wire/last-lines';
import { urlVariable } from '../../../wire/stack';
import { argumentsOf } from '../../config/command';
import type { Observation } from '../../config/schema';
import { isRecord } from '../../model/fingerprint';
import { isTooLarge, limitedText, RECORD_LIMIT, TOO_MANY_RECORDS } from '../observation-limits';
import { endingOf, type ProcessOptions, runProcess } from './process';

const TIME_LIMIT_MS = 30_000;
const MOST_GAPS = 20;

type Context = Omit<ProcessOptions, 'timeoutMs'>;

/** Reads every declared observation. One that fails gives a sentence in `failures`. */
export async function readObservations(
  declared: Record<string, Observation>,
  context: Context,
): Promise<{ values: Record<string, unknown>; failures: string[] }> {
  const failures: string[] = [];
  const entries = await Promise.all(
    Object.entries(declared).map(async ([name, observation]) => {
      try {
        const shaped = shape(name, observation, await read(observation, context));
        if (isTooLarge(shaped[0]?.[1])) throw new Error(TOO_MANY_RECORDS);
        return shaped;
      } catch (error) {
        context.signal.throwIfAborted();
        const cause = error instanceof Error && error.cause ? error.cause : error;
        failures.push(`The observation "${name}" failed: ${messageOf(cause)}`);
        return [];
      }
    }),
  );
  return { values: Object.fromEntries(entries.flat()), failures };
}

async function read(
  { http, headers = {}, sql, database = '', command = '' }: Observation,
  context: Context,
): Promise<unknown> {
  const env = { ...process.env, ...context.env };
  if (sql !== undefined) return query(sql, fill(database, env), env);
  if (http !== undefined) {
    const response = await fetch(fill(http, env), {
      // A pooled connection may have been cut since, by a fault or a restart.
      headers: {
        connection: 'close',
        ...Object.fromEntries(
          Object.entries(headers).map(([name, value]) => [name, fill(value, env)]),
        ),
      },
      signal: AbortSignal.any([context.signal, AbortSignal.timeout(TIME_LIMIT_MS)]),
    });
    const body = await limitedText(response);
    if (!response.ok) throw new Error(`the reply was ${response.status} ${body.slice(0, 200)}`);
    return parseJson(body, 'the reply');
  }
  const ran = await runProcess(argumentsOf(command), {
    ...context,
    timeoutMs: TIME_LIMIT_MS,
    keepStdout: true,
  });
  if (ran.code !== 0) throw new Error(`the command ${endingOf(ran)}. ${lastLines(ran.output, 3)}`);
  return parseJson(ran.stdout, "the command's output");
}

async function query(sql: string, database: string, env: NodeJS.ProcessEnv): Promise<unknown> {
  const url = new URL(database);
  const published = env[urlVariable(url.hostname, Number(url.port || 5432))];
  if (published) url.host = new URL(published).host;
  const { Client, Query } = (await import('pg')).default;
  const client = new Client({
    connectionString: url.href,
    connectionTimeoutMillis: TIME_LIMIT_MS,
    query_timeout: TIME_LIMIT_MS,
  });
  // The pending query reports the same error.
  client.on('error', () => undefined);
  try {
    await client.connect().catch((error: unknown) => {
      const hint = published
        ? ''
        : ' If that is a service, publish its port, or use a command with `docker compose exec`.';
      throw new Error(`cannot connect to ${url.host}: ${messageOf(error)}.${hint}`);
    });
    await client.query('BEGIN READ ONLY');
    const rows: unknown[] = [];
    await new Promise((resolve, reject) => {
      const take = (row: unknown): void => {
        if (rows.length === RECORD_LIMIT) reject(new Error(TOO_MANY_RECORDS));
        else rows.push(row);
      };
      client.query(new Query(sql)).on('row', take).on('end', resolve).on('error', reject);
    });
    await client.query('ROLLBACK');
    return JSON.parse(JSON.stringify(rows));
  } finally {
    await client.end();
  }
}

function shape(
  name: string,
  { select, ignore = [], sequence }: Observation,
  json: unknown,
): [string, unknown][] {
  const selected = (select?.split('.') ?? []).reduce<unknown>(
    (value, key) => (value as Record<string, unknown> | null)?.[key],
    json,
  );
  if (selected === undefined) throw new Error(`there is nothing at "${select}".`);
  const trim = (record: unknown): unknown =>
    isRecord(record)
      ? Object.fromEntries(Object.entries(record).filter(([field]) => !ignore.includes(field)))
      : record;
  const value = Array.isArray(selected) ? selected.map(trim) : trim(selected);
  if (sequence === undefined) return [[name, value]];
  return [
    [name, value],
    [`${name} sequence gap`, gapsIn([selected].flat(), sequence)],
  ];
}

/** The numbers missing between the lowest and the highest. `CN-0007` counts as 7. */
function gapsIn(records: unknown[], field: string): { missing: number }[] {
  const numbers = records.map((record) => {
    const digits = isRecord(record) && /(\d+)\D*$/.exec(String(record[field]))?.[1];
    if (!digits) throw new Error(`a record has no number in "${field}".`);
    return Number(digits);
  });
  const present = new Set(numbers);
  const gaps = [];
  for (
    let at = Math.min(...numbers), last = Math.max(...numbers);
    at < last && gaps.length < MOST_GAPS;
    at++
  ) {
    if (!present.has(at)) gaps.push({ missing: at });
  }
  return gaps;
}

function fill(text: string, env: NodeJS.ProcessEnv): string {
  return text.replace(/\$\{(\w+)\}/g, (_whole, name: string) => {
    const value = env[name];
    if (value !== undefined) return value;
    const urls = Object.keys(env).filter((known) => known.startsWith('HECKLER_URL_'));
    throw new Error(
      `${name} is not set. The stack has: ${urls.join(', ') || 'no published port'}.`,
    );
  });
}

function parseJson(text: string, what: string): unknown {
  if (text.trim() === '') throw new Error(`${what} is empty. For no records it should be [].`);
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${what} is not JSON: ${text.slice(0, 200)}`);
  }
}
