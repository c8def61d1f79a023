import type { Redactor } from '../../../../wire/redaction';
import type { ControlRun } from '../../../model/execution';
import type { Outcome, Tables } from '../../../model/outcome';
import type { Recording } from '../../../model/recording';
import type { Identified } from '../../identity/identify';

/** A recording whose calls have been named. */
export interface NamedRun {
  recording: Recording;
  calls: Identified[];
}

/** What comparing a run with the healthy ones gives. None of it holds a secret. */
export interface Compared {
  outcome: Outcome;
  controls: ControlRun[];
  observations: Tables;
}

/** An observation is a list of records; anything else is one record, or none. */
export function asTables(observations: Record<string, unknown>): Tables {
  return Object.fromEntries(
    Object.entries(observations).map(([name, value]) => [
      name,
      Array.isArray(value) ? value : value === null ? [] : [value],
    ]),
  );
}

/** Where both have a name, the test's wins, because that is what its controls vary. */
export const observationsOf = ({ report, declared }: Recording): Tables =>
  asTables({ ...report.observations, ...declared, ...report.observations });

/** Each record apart, since an observation may well be named like a secret: `Password reset`. */
export function redactTables(tables: Tables, redactor: Pick<Redactor, 'value'>): Tables {
  return Object.fromEntries(
    Object.entries(tables).map(([name, records]) => [
      name,
      records.map((record) => redactor.value(record)),
    ]),
  );
}
