// The role that each table, key and file plays: by the user's rules, or else as the healthy runs show it.
import type { Records } from '../../../model/difference';
import { groupBy } from '../../../model/group';
import { looksFresh } from '../../identity/fresh';
import { fitsGlob } from '../../identity/template';
import { isNumeral } from '../values/counters';
import { wordTokensOf } from '../values/tokens';
import { recordsOf, type RequestTrace } from './events';
import type { Role, Roles, SeenEffect } from './history';
import { asSetting } from './looks';
import type { StoredEffect } from './stored-effects';
import { isLink, type Rows, Survey } from './survey';
import { SHORTEST_VALUE, wordsSent } from './words';

/** Whether the tables and keys that fit each glob are bookkeeping. */
export type BookkeepingRules = Record<string, boolean>;

/** The roles of the records that one run changed, apart from those that are `known`. */
export function measureRoles(
  effects: StoredEffect[],
  traces: RequestTrace[],
  rules: BookkeepingRules,
  known: Roles = {},
): Roles {
  const tables = [...groupBy(effects, ({ records }) => records.name)];
  const unknown = tables.filter(([name]) => !Object.hasOwn(known, name));
  if (unknown.length === 0) return {};
  const survey = new Survey(
    tables.map(([, rows]) => rows),
    traces,
  );
  return Object.fromEntries(
    unknown.map(([name, rows]) => [name, ruledRole(rows, rules) ?? survey.roleOf(rows)]),
  );
}

/**
 * An app may fill in its default settings and cached fragments on whichever request comes first. A row
 * is one of those if a mere read made it, with nothing in it that is the customer's or that is new.
 * To remove just such a row loses nothing, since a read makes it again.
 */
export function measureDefaults(effects: StoredEffect[], traces: RequestTrace[]): Roles {
  const reads = traces.filter(
    (trace) => !trace.entries[0].record.write && !recordsOf(trace).some(({ fault }) => fault),
  );
  const isDefault = ({ request, value: row, idField, change }: StoredEffect): boolean => {
    const [read, setting] = [reads.find(({ key }) => key === request), asSetting(row)];
    if (!read || !setting || !change.after) return false;
    const { name, value } = setting;
    const isLinked = Object.entries(row as object).some(
      ([field, held]) => field !== idField && held !== name && isLink(field),
    );
    const sent = read.entries.flatMap(wordsSent).filter(({ length }) => length >= SHORTEST_VALUE);
    const isCustomers = [...wordTokensOf(name), String(value)].some((it) => sent.includes(it));
    const isNew = /\d/.test(name) || (!isNumeral(value) && looksFresh(String(value)));
    return !isLinked && !isCustomers && !isNew;
  };
  const defaults = effects.flatMap((row) => (row.setting && isDefault(row) ? row.setting : []));
  const role: Role = { type: 'internal', looksLike: 'defaults that a first request fills in' };
  return Object.fromEntries(defaults.map((setting) => [setting, role]));
}

/** The records that an effect is one of, and their role. */
export function placedAmong(
  { records, setting = '' }: Pick<SeenEffect, 'records' | 'setting'>,
  roles: Roles,
): { records: Records; role?: Role } | undefined {
  if (!records) return undefined;
  const [role, own] = [roles[records.name], roles[setting]];
  if (!own || isInternal(role) || role?.isRuled) return { records, role };
  return {
    records: { type: 'keys', name: `${records.name.replace(/ \*.*/, '')} (defaults)` },
    role: own,
  };
}

export const isInternal = (role?: Role): boolean =>
  role?.type === 'internal' || role?.type === 'bookkeeping';

export const isOfQueue = ({ records }: Pick<SeenEffect, 'records'>, roles: Roles = {}): boolean =>
  records !== undefined && roles[records.name]?.type === 'queue';

const PREVAILING_FIRST: Role['type'][] = ['bookkeeping', 'queue', 'met', 'internal', 'presumed'];

/** What several runs, or several tests, show together. One meeting with a customer is enough. */
export function mergeRoles(all: Roles[]): Roles {
  const rank = ([, { type }]: [string, Role]): number => PREVAILING_FIRST.indexOf(type);
  const entries = all.flatMap((roles) => Object.entries(roles));
  return Object.fromEntries(entries.sort((a, b) => rank(b) - rank(a)));
}

function ruledRole([{ change }]: Rows, rules: BookkeepingRules): Role | undefined {
  const ruled = Object.entries(rules).findLast(([glob]) =>
    [change.table, `${change.store} ${change.table}`].some((name) => fitsGlob(glob, name)),
  );
  return ruled && { type: ruled[1] ? 'bookkeeping' : 'met', isRuled: true };
}
