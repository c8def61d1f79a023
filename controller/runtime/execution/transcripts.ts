import type { Bus } from '../../../wire/bus';
import type { TestExchange } from '../../../wire/test-exchange';
import { withoutAssets } from '../../analysis/screening/script';
import type { Recording } from '../../model/recording';

/** What a test sent in one healthy run. */
export type Transcript = TestExchange[];

type TestName = string | undefined;

/** The raw requests of each test's last two healthy runs. They are no part of a recording, so none is stored. */
export class Transcripts {
  /** The tests that have used checks, controls, observations or `firedFaults`. */
  readonly usingApi = new Set<TestName>();
  private readonly byTest = new Map<TestName, Transcript[]>();
  private open?: { execution: string; exchanges: TestExchange[] };

  private constructor(private isWanted: boolean) {}

  static async on(bus: Bus, isWanted: boolean): Promise<Transcripts> {
    const transcripts = new Transcripts(isWanted);
    await bus.subscribe('notices', (notice) => {
      const { open } = transcripts;
      if (notice.type === 'exchange' && notice.execution === open?.execution)
        open.exchanges.push(notice.exchange);
    });
    return transcripts;
  }

  /** Before the test itself runs with no fault. */
  begin(execution: string): void {
    if (this.isWanted) this.open = { execution, exchanges: [] };
  }

  isTaking(execution: string): boolean {
    return this.open?.execution === execution;
  }

  end(test: TestName, { records, report, troubles, test: ran }: Recording): void {
    if (report.seen || Object.keys(report.observations).length > 0) this.usingApi.add(test);
    const { open } = this;
    this.open = undefined;
    if (!open || ran?.code !== 0 || troubles.length > 0) return;
    const earlier = this.byTest.get(test)?.slice(-1) ?? [];
    this.byTest.set(test, [...earlier, withoutAssets(open.exchanges, records)]);
  }

  /** Hands over what there is, and takes no more. */
  close(): Map<TestName, Transcript[]> {
    const all = new Map(this.byTest);
    this.isWanted = false;
    this.byTest.clear();
    return all;
  }
}
