// Sets an execution's effects against the healthy ones, record by record.
import type { EffectDifference, ValueChange } from '../../../model/difference';
import { fingerprint, isRecord } from '../../../model/fingerprint';
import { groupBy } from '../../../model/group';
import { bareName } from '../../identity/tables';
import { moneyIn } from '../values/money';
import type { SeenEffect, History } from '../history/history';
import { fieldsChanged } from '../history/stored-effects';
import type { Sample, ValueComparison } from '../values/compare';
import { UUID, whole } from '../values/tokens';
import { whichOf } from '../values/lists';
import { featuresOf, pair, signaturesOf, type Slot, slotsOf } from '../values/pairing';
import {
  isMultiple,
  movementChange,
  movementsOf,
  steadyMovements,
  unlessCounter,
  withoutCounters,
} from '../values/counters';

/** Past this many records of one name, none is described by what sets it apart. */
const MOST_DESCRIBED = 200;

const IS_UUID = whole(UUID);

/** One record against its healthy counterpart. One that is as usual has the type `remains`. */
export interface EffectFinding {
  request?: string;
  difference: EffectDifference;
  /** The record as this execution left it. */
  seen?: SeenEffect;
  /** The record as the last healthy run left it. */
  usual?: SeenEffect;
}

/** The records of one name, each beside its healthy counterpart if it has one. */
interface Table {
  slots: Slot<SeenEffect>[];
  records: SeenEffect[];
  partners: (Slot<SeenEffect> | undefined)[];
}

export class EffectComparison {
  private readonly tables: Table[];

  /** `isDue` says whether a healthy effect should be there, given what the test sent and reported. */
  constructor(
    private readonly healthy: History[],
    private readonly history: History,
    private readonly values: ValueComparison,
    isDue: (effect: SeenEffect) => boolean,
  ) {
    const byName = (effects: SeenEffect[]): Map<string, SeenEffect[]> =>
      groupBy(effects, ({ name }) => name);
    const usual = healthy.map(({ effects }) => byName(effects.filter(isDue)));
    const seen = byName(history.effects);
    const names = new Set([...usual, seen].flatMap((effects) => [...effects.keys()]));
    this.tables = [...names].map((name) => {
      const slots = slotsOf(
        usual.map((effects) => effects.get(name) ?? []),
        pairable,
      );
      const records = seen.get(name) ?? [];
      const partners = pair(slots.map(exampleOf).map(pairable), records.map(pairable));
      return { slots, records, partners: partners.map((at) => slots[at ?? -1]) };
    });
    this.renumber();
  }

  findings(): EffectFinding[] {
    return this.tables.flatMap((table) => {
      const twins = twinsIn(table.records);
      const present = table.records.flatMap((record, at) => {
        const slot = table.partners[at];
        return slot ? this.paired(record, slot, table, twins.has(at)) : this.surplus(record, table);
      });
      const paired = new Set(table.partners);
      const absent = table.slots.filter((slot) => !slot.optional && !paired.has(slot));
      return [...present, ...absent.map((slot) => missing(slot, table))];
    });
  }

  /** Serial numbers shift wherever some other write was tried again, or was not made. */
  private renumber(): void {
    for (const { records, partners } of this.tables) {
      records.forEach((record, at) => {
        const slot = partners[at];
        const [usual, seen] = [slot && serialOf(exampleOf(slot)), serialOf(record)];
        if (usual && seen) this.values.links.renumber(usual, seen, tableOf(record));
      });
    }
  }

  private paired(
    record: SeenEffect,
    slot: Slot<SeenEffect>,
    table: Table,
    isTwin: boolean,
  ): EffectFinding[] {
    const usual = exampleOf(slot);
    const changes = this.changes(record, slot, this.values, isTwin);
    if (record.untouched && changes.length === 0) return [];
    if (record.untouched && !usual.untouched) return [missing(slot, table)];

    const isDoubled = changes.some(isMultiple) && this.wasWrittenMore(record, slot);
    const type = changes.length === 0 ? 'remains' : isDoubled ? 'doubled' : 'changed';
    const described = describe({ ...record, relayed: usual.relayed }, type);
    const difference = { ...described, which: which(slot, table) };
    const shown = isDoubled ? changes : changes.map((it) => unlessCounter(it, record, slot.items));
    const finding = { request: usual.request ?? record.request, seen: record, usual };
    const repeats = (record.repeats ?? 0) - Math.max(...slot.items.map((it) => it.repeats ?? 0));
    const repeated = { ...finding, difference: { ...difference, type: 'repeated' as const } };
    return [
      { ...finding, difference: shown.length > 0 ? { ...difference, changes: shown } : difference },
      ...(repeats > 0 ? [repeated] : []),
    ];
  }

  /** A record that no healthy one accounts for: a copy of one, or something else altogether. */
  private surplus(record: SeenEffect, table: Table): EffectFinding[] {
    const [nearest] = pair(table.slots.map(exampleOf).map(pairable), [pairable(record)]);
    const slot = table.slots[nearest ?? -1];
    const changes = slot && this.copyChanges(record, slot);
    const extra = { ...describe(record, 'extra'), record: withoutOwnId(record) };
    if (!slot || !changes) return [{ request: record.request, difference: extra, seen: record }];
    const doubled = {
      ...describe(record, 'doubled'),
      which: which(slot, table),
      ...(changes.length > 0 && { changes }),
    };
    const request = exampleOf(slot).request ?? record.request;
    if (!this.isOfRefused(record, request)) return [{ request, difference: doubled, seen: record }];
    return [
      { request, difference: { ...doubled, ofRefused: true }, seen: record },
      { request: record.request, difference: { ...extra, ofRefused: true }, seen: record },
    ];
  }

  /** Whether another request made it, which the healthy app refuses, and which is no repeat of the first. */
  private isOfRefused(record: SeenEffect, firstKey: string | undefined): boolean {
    const writes = this.history.requests.filter(({ write }) => write);
    const [first, own] = [firstKey, record.request].map((key) =>
      writes.find((it) => it.key === key),
    );
    if (!first || !own || first === own || own.overlaps) return false;
    const isRepeat =
      own.target === first.target && writes.indexOf(own) === writes.indexOf(first) + 1;
    const isRefusedIn = ({ requests }: History): boolean =>
      requests.find(({ key }) => key === own.key)?.replies.at(-1)?.got === 'client-error';
    return !isRepeat && this.healthy.every(isRefusedIn);
  }

  /** How a second record departs from the healthy one, or undefined if too far to be a copy. */
  private copyChanges(record: SeenEffect, slot: Slot<SeenEffect>): ValueChange[] | undefined {
    if (updatesOtherFields(record, exampleOf(slot))) return undefined;
    const changes = this.changes(record, slot, this.values.apart(), true).filter(
      ({ path }) => path !== record.idField,
    );
    const fields = isRecord(record.value) ? Object.keys(record.value).length : 1;
    return changes.length * 3 <= fields ? changes : undefined;
  }

  private changes(
    record: SeenEffect,
    slot: Slot<SeenEffect>,
    values: ValueComparison,
    unlinked: boolean,
  ): ValueChange[] {
    const moved = movementsOf(record);
    const counters = [...steadyMovements(slot.items)].filter(([path]) => moved.has(path));
    const paths = counters.map(([path]) => path);
    const asFound = fieldsLeftAlone(record, slot.items);
    const compared = (value: unknown): unknown => withoutCounters(without(value, asFound), paths);
    const samples = slot.items.map(({ value }, at): Sample => ({
      value: compared(value),
      period: (this.healthy[slot.runs[at] ?? 0] as History).period,
    }));
    const references = new Map(Object.entries(record.references ?? {}));
    const position = { path: '', key: '', table: record.name, unlinked, references };
    // A record that only one of several healthy runs had does not show which of its ids are new each time.
    const isUnlearned = ({ value, usual }: ValueChange): boolean =>
      samples.length === 1 &&
      this.healthy.length > 1 &&
      [value, usual].every((it) => typeof it === 'string' && IS_UUID.test(it));
    return [
      ...counters.flatMap(([path, usual]) =>
        moved.get(path) === usual ? [] : movementChange(path, moved.get(path) ?? 0, usual),
      ),
      ...values.changes(samples, compared(record.value), position).filter((it) => !isUnlearned(it)),
    ];
  }

  /** A number that is twice the usual one may be a status. Only a further write makes it a repeat. */
  private wasWrittenMore({ writes = 0 }: SeenEffect, { items }: Slot<SeenEffect>): boolean {
    if (writes > 0) return items.every((usual) => writes > (usual.writes ?? 0));
    return this.healthy.every(({ writeCalls }) => this.history.writeCalls > writeCalls);
  }
}

const exampleOf = ({ items }: Slot<SeenEffect>): SeenEffect => items.at(-1) as SeenEffect;

/** Without the times that any update changes. */
export const fieldsUpdated = ({ before, value, stamped = [] }: SeenEffect): string[] =>
  fieldsChanged(before, value).filter((field) => !stamped.includes(field));

/**
 * What no update of this very row has changed is no part of the update. Another copy of the stack has
 * other values there, such as the time at which it was seeded.
 */
function fieldsLeftAlone(record: SeenEffect, usual: SeenEffect[]): string[] {
  const { value, idField } = record;
  if (idField === undefined || !isRecord(value)) return [];
  const updates = [record, ...usual];
  const isSameRow = ({ before }: SeenEffect): boolean =>
    isRecord(before) && before[idField] === value[idField];
  if (!updates.every(isSameRow)) return [];
  const changed = updates.flatMap((it) => fieldsChanged(it.before, it.value));
  return Object.keys(value).filter((field) => field !== idField && !changed.includes(field));
}

const without = (value: unknown, fields: string[]): unknown =>
  fields.length > 0 && isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([field]) => !fields.includes(field)))
    : value;

/** Two updates may leave a row alike and yet be two steps, not one step twice. */
function updatesOtherFields(record: SeenEffect, usual: SeenEffect): boolean {
  const [fields, usualFields] = [fieldsUpdated(record), fieldsUpdated(usual)];
  return fields.length > 0 && !fields.some((field) => usualFields.includes(field));
}

/** Records that look alike are told apart by the requests that caused them. */
const pairable = ({ request, value }: SeenEffect): unknown => [
  { request: fingerprint(request) },
  value,
];

function describe(
  { name, noun, source, value, label, leavesApp, relayed }: SeenEffect,
  type: EffectDifference['type'],
): EffectDifference {
  const kind = { ...(leavesApp && { leavesApp }), ...(relayed && { relayed }) };
  return { name, type, count: 1, source, noun, money: moneyIn(value), label, ...kind };
}

function missing(slot: Slot<SeenEffect>, table: Table): EffectFinding {
  const usual = exampleOf(slot);
  return {
    request: usual.request,
    usual,
    difference: { ...describe(usual, 'missing'), which: which(slot, table) },
  };
}

/** Only the same request's other records need telling apart, so that one more test changes nothing. */
function which(slot: Slot<SeenEffect>, { slots }: Table): unknown {
  if (slots.length > MOST_DESCRIBED) return undefined;
  const siblings = slots.filter((other) => exampleOf(other).request === exampleOf(slot).request);
  const valueSlots = siblings.map((other) => ({
    ...other,
    items: other.items.map(({ value }) => value),
  }));
  return whichOf(valueSlots[siblings.indexOf(slot)] as Slot<unknown>, valueSlots);
}

/** The places of the records that differ from another only in their ids. */
function twinsIn(records: SeenEffect[]): Set<number> {
  const features = records.map((record) => featuresOf(pairable(record)));
  const counts = groupBy(
    features.flatMap((own) => [...own]),
    (feature) => feature,
  );
  const recurring = new Set(
    [...counts].flatMap(([feature, uses]) => (uses.length > 1 ? feature : [])),
  );
  const signatures = signaturesOf(features, [recurring]);
  const groups = groupBy(records.keys(), (at) => signatures[at]);
  return new Set([...groups.values()].filter(({ length }) => length > 1).flat());
}

const tableOf = ({ name }: SeenEffect): string => bareName(name.slice(name.indexOf(' ') + 1));

/** The number in a new record's own id, as in `17` or `ord_17`. */
function serialOf({ value, before, idField }: SeenEffect): string | undefined {
  if (before !== undefined || idField === undefined || !isRecord(value)) return undefined;
  return /^(?:[a-z]+[_-])?(\d+)$/i.exec(String(value[idField]))?.[1];
}

const withoutOwnId = ({ value, before, idField }: SeenEffect): unknown =>
  before === undefined && idField !== undefined ? without(value, [idField]) : value;
