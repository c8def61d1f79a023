// Tells an app's records of its own workings from those of its business.
import type { CallRecord } from '../../../wire/call';
import { JOB_TABLE } from '../../../wire/protocols/sql';
import { fitsGlob } from '../identity/template';
import type { StateChange } from '../../model/state-change';

/**
 * `machinery` is a queue's or a migration tool's own. It differs after every harmless retry, and a
 * job shows anyway, in the call that queues it and in what it does. So it is not compared.
 */
export type RecordRole = 'business' | 'bookkeeping' | 'machinery';

/** Whether the tables and keys that fit each glob are bookkeeping. */
export type BookkeepingRules = Record<string, boolean>;

const QUEUE_KEY =
  /^(\{?bull(mq)?\b|bq:|rq:|arq:|asynq:|resque:|dramatiq:|celery|_kombu\.|unacked(_index|_mutex)?$|stat:(processed|failed))/;
const QUEUE_TABLE =
  /^(pgboss\.|graphile_worker\.|oban_|solid_queue_|good_job|procrastinate_|celery_task|django_celery_|river_|hangfire\.|qrtz_|agendaJobs$)/i;
const MIGRATION_TABLE =
  /^(.*\.)?((schema|django|_prisma|knex|__drizzle|kysely|mikro_orm)_migrations?(_lock)?|(pg)?migrations|alembic_version|flyway_schema_history|databasechangelog(lock)?|sequelizemeta|goose_db_version|__efmigrationshistory|ar_internal_metadata)$/i;

/** Whole names only, since `checkout_sessions` and `gift_tokens` are business. */
const BOOKKEEPING_TABLE =
  /^(.*\.)?((django_|user_?|auth_?|login_?|spring_)?sessions?|(access|refresh|auth|personal_access)_?tokens?|authtoken_token|login_?attempts?|(django_|solid_)?cache(_entries|_locks|_table)?|rate_?limits?)$/i;
const BOOKKEEPING_KEY =
  /^([\w-]*:){0,2}(sess(ions?)?|cache|rate[_-]?limit(er)?|limiter|throttler?|rl|rlflx)[:_-]|django\.contrib\.sessions/i;
/** Bookkeeping only if it expires, since a price may be a rate too. */
const RATE_KEY = /(^|:)rate:/i;

/** `queues` are the tables in which the execution queued jobs. */
export function roleOf(
  change: StateChange,
  entry: Pick<CallRecord, 'write'>,
  rules: BookkeepingRules,
  queues: string[] = [],
): RecordRole {
  const { store, table, isKey, before, after } = change;
  const ruled = Object.entries(rules).findLast(
    ([glob]) => fitsGlob(glob, table) || fitsGlob(glob, `${store} ${table}`),
  );
  if (ruled) return ruled[1] ? 'bookkeeping' : 'business';
  if (!isKey) {
    if (QUEUE_TABLE.test(table) || MIGRATION_TABLE.test(table)) return 'machinery';
    // A worker may as well take its work from a table of orders, which is business.
    const name = table.replace(/^.*\./, '').toLowerCase();
    if (queues.includes(name) && JOB_TABLE.test(name)) return 'machinery';
    return BOOKKEEPING_TABLE.test(table) ? 'bookkeeping' : 'business';
  }
  if (QUEUE_KEY.test(table)) return 'machinery';
  // Whatever its name, a key that a read leaves behind for a while is a cache's.
  const isCached = !entry.write && after?.expiresAt !== undefined;
  const limitsRate = RATE_KEY.test(table) && (after ?? before)?.expiresAt !== undefined;
  return isCached || limitsRate || BOOKKEEPING_KEY.test(table) ? 'bookkeeping' : 'business';
}
