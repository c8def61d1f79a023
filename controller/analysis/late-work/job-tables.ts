// Which tables hold jobs, by what is seen to happen to their rows and never by their names.
import type { CallRecord, CallShape } from '../../../wire/call';
import type { JobTable } from '../../../wire/late-work';
import { traitsOf } from '../../../wire/protocols';
import { addsByFunction, librarySchemaOf } from '../../../wire/protocols/claims';
import { jobNounOf } from '../../../wire/protocols/jobs';
import type { TableClaim } from '../../../wire/protocols/traits';
import { uniqueBy } from '../../model/group';
import type { Recording, Traffic } from '../../model/recording';
import { RecordTree } from '../identity/record-tree';
import { bareName, mentions, writesTo } from '../identity/tables';

const TABLE_READ = /\b(?:from|join) (?:\S+\.)?["`]?([\w$]+)/g;
const MANNERS: TableClaim['manner'][] = ['skips', 'takes', 'reads'];

/** A call that is known to queue a job has its statement after the job's name. */
const statementOf = ({ operation }: CallShape): string =>
  jobNounOf(operation) ? operation.replace(/^[^(]*\((.*)\)$/, '$1') : operation;

const writes = (call: CallShape, table: string): boolean =>
  writesTo({ ...call, operation: statementOf(call) }, { table });

const adds = (call: CallShape, { table, schema }: TableClaim): boolean =>
  (/\binsert into\b/i.test(call.operation) && writes(call, table)) ||
  addsByFunction(statementOf(call), schema);

/**
 * The tables that the test adds rows to, and that a statement of no request's asks for rows. One that
 * is only read must also be written by its reader, or no row could ever be done with.
 */
export function likelyJobTables(traffic: Traffic, idle: CallShape[]): TableClaim[] {
  const unprompted = [
    ...idle,
    ...traffic.sightings.filter(({ reason }) => reason !== 'unmarked'),
    ...(traffic.trail?.lateCalls ?? []),
  ];
  const claims = unprompted.flatMap(({ from, protocol, operation }) => {
    const claim = traitsOf(protocol).claimIn?.(operation);
    if (!claim || !traffic.records.some((call) => adds(call, claim))) return [];
    const settlesRows = (call: CallShape): boolean =>
      call.from === from && writes(call, claim.table) && !adds(call, claim);
    return claim.manner !== 'reads' || unprompted.some(settlesRows) ? claim : [];
  });
  const surestFirst = MANNERS.flatMap((it) => claims.filter(({ manner }) => manner === it));
  return uniqueBy(surestFirst, ({ table }) => table);
}

function deliveriesFrom(claim: TableClaim, records: CallRecord[]): CallRecord[] {
  const keys = new Set(records.filter((call) => adds(call, claim)).map(({ key }) => key));
  return records.filter(({ delivery, parentKey }) => delivery && keys.has(parentKey ?? ''));
}

/** From a run in which it was taken for a queue's own. Null if it holds no jobs at all. */
export function roleShown(claim: TableClaim, traffic: Traffic): JobTable['role'] | null {
  const { records } = traffic;
  const deliveries = deliveriesFrom(claim, records);
  // SKIP LOCKED has no other use, so its job may only be waiting for its time.
  if (deliveries.length === 0) return claim.manner === 'skips' ? 'unproven' : null;
  if (librarySchemaOf(claim)) return 'own';
  // Where a delivery leads to no other call, what the worker does to the row is the work itself.
  const leadsToWork = deliveries.some(({ key }) =>
    records.some(({ parentKey }) => parentKey === key),
  );
  return leadsToWork && !isUsedByApp(claim, traffic) ? 'own' : 'business';
}

/** Whether a request or a job does more with its rows than add them. */
export function isUsedByApp(claim: TableClaim, { records, sightings }: Traffic): boolean {
  const adders = new Set(
    records.filter((call) => adds(call, claim)).map(({ parentKey }) => parentKey),
  );
  const selects = ({ operation }: CallShape): boolean =>
    /^select\b/i.test(operation) &&
    [...operation.toLowerCase().matchAll(TABLE_READ)].some(([, table]) => table === claim.table);
  // An ORM reads back the row that it has just added.
  const usesRows = (call: CallRecord): boolean =>
    adders.has(call.parentKey) ? writes(call, claim.table) && !adds(call, claim) : selects(call);
  // A worker may look on a timer whether a slow job was cancelled. A job that needs its row always reads it.
  const tree = new RecordTree(records);
  const jobs = deliveriesFrom(claim, records);
  const users = records
    .filter((call) => call.attribution !== 'elimination' && usesRows(call))
    .map((call) => tree.lineOf(call).find((above) => jobs.includes(above)));
  const isUsed =
    users.includes(undefined) ||
    (jobs.length > 0 && jobs.every((job) => users.includes(job))) ||
    sightings.some((call) => call.reason === 'unmarked' && selects(call));
  return isUsed && !librarySchemaOf(claim);
}

/** Whether a request or a job writes to another table in the schema of that table's library. */
export function sharesSchema(
  claim: TableClaim,
  { records, stateChanges = [] }: Recording,
): boolean {
  const schema = librarySchemaOf(claim);
  // A call that only its time ties to the test may be the library's own upkeep.
  const prompted = records.filter(
    (call) => call.write && call.attribution !== 'elimination' && !mentions(call, claim),
  );
  return stateChanges.some(
    ({ table }) =>
      table.toLowerCase().startsWith(`${schema}.`) &&
      !librarySchemaOf({ ...claim, table: bareName(table) }) &&
      prompted.some((call) => writesTo(call, { table })),
  );
}

/** Whether the call may be part of queueing, taking or finishing that table's jobs. */
export function concerns(claim: TableClaim, call: CallShape): boolean {
  if (!traitsOf(call.protocol).claimIn) return false;
  const namesIt = [claim.table, librarySchemaOf(claim)].some(
    (table) => table && mentions(call, { table }),
  );
  return namesIt || /^(begin|start transaction|commit|rollback|deliver)\b/i.test(call.operation);
}
