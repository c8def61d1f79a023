import type { CallShape } from '../../../wire/call';
import type { ChangedRow } from '../../../wire/changed-row';
import { traitsOf } from '../../../wire/protocols';
import type { Traffic } from '../../model/recording';

const bare = (table: string): string => table.replace(/^.*\./, '').toLowerCase();

/** What the test's own work wrote to in the last execution, as against the app's timers. */
export class PromptedWrites {
  private calls: CallShape[] = [];

  /** A call that only its time ties to the test may be a timer's. */
  note({ records, sightings }: Traffic): void {
    this.calls = [
      ...records.filter(({ write, attribution }) => write && attribution !== 'elimination'),
      ...sightings.filter(({ reason }) => reason === 'unmarked' || reason === 'ambiguous'),
    ];
  }

  include(store: string, { table, isKey }: ChangedRow): boolean {
    const names = ({ protocol, operation }: CallShape): boolean =>
      isKey
        ? operation.endsWith(` ${table}`)
        : (traitsOf(protocol).statements?.tablesWritten(operation) ?? [])
            .map(bare)
            .includes(bare(table));
    return this.calls.some((call) => call.to === store && names(call));
  }
}
