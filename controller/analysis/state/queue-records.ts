// Finds the rows and keys in which a queue keeps its jobs.
import type { CallRecord } from '../../../wire/call';
import type { StateChange } from '../../model/state-change';
import { tablesWrittenBy } from './causes';

const QUEUE_KEY =
  /^(\{?bull(mq)?\b|bq:|rq:|arq:|asynq:|resque:|dramatiq:|celery|_kombu\.|unacked(_index|_mutex)?$|stat:(processed|failed)|queues?\b)/;
const QUEUE_TABLE =
  /^(pgboss\.|graphile_worker\.|oban_|solid_queue_|good_job|procrastinate_|celery_task|django_celery_|river_|hangfire\.|qrtz_|agendaJobs$)/i;

export function queueRecordsIn(records: CallRecord[]): (change: StateChange) => boolean {
  const delivered = new Set(records.flatMap((call) => (call.delivery ? call.parentKey : [])));
  const queued = records.filter(({ enqueues }) => enqueues);
  const tables = queued.filter(({ key }) => delivered.has(key)).flatMap(tablesWrittenBy);
  return ({ table, isKey }) =>
    isKey
      ? QUEUE_KEY.test(table)
      : QUEUE_TABLE.test(table) || tables.includes(table.replace(/^.*\./, '').toLowerCase());
}
