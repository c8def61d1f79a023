import type { Bus } from '../../../wire/bus';
import type { TestExchange } from '../../../wire/test-exchange';
import { withoutAssets } from '../../analysis/screening/script';
import type { Recording } from '../../model/recording';
import { OtherCustomers } from './other-customers';

/** What a test sent in one healthy run. */
export type Transcript = TestExchange[];

type TestName = string | undefined;

const MOST_KEPT = 4;

/** The raw requests of each test's last few healthy runs. They are no part of a recording, so none is stored. */
export class Transcripts {
  /** The tests that have used checks, controls, observations or `firedFaults`. */
  readonly usingApi = new Set<TestName>();
  private readonly byTest = new Map<TestName, Transcript[]>();
  private open?: { execution: string; exchanges: TestExchange[] };

  /** `isWanted`: for screening. Races need each test's latest run in any case. */
  private constructor(
    private isWanted: boolean,
    readonly customers: OtherCustomers,
  ) {}

  static async on(bus: Bus, isWanted: boolean): Promise<Transcripts> {
    const transcripts = new Transcripts(isWanted, new OtherCustomers(bus));
    await bus.subscribe('notices', (notice) => {
      const { open, customers } = transcripts;
      customers.hear(notice);
      if (notice.type === 'exchange' && notice.execution === open?.execution)
        open.exchanges.push(notice.exchange);
    });
    return transcripts;
  }

  /** Before the test itself runs with no fault. */
  begin(execution: string): void {
    this.open = { execution, exchanges: [] };
  }

  isTaking(execution: string): boolean {
    return this.open?.execution === execution;
  }

  end(test: TestName, { records, report, troubles, test: ran }: Recording): void {
    if (report.seen || Object.keys(report.observations).length > 0) this.usingApi.add(test);
    const { open } = this;
    this.open = undefined;
    if (!open || ran?.code !== 0 || troubles.length > 0) return;
    const latest = withoutAssets(open.exchanges, records);
    this.customers.keep(test, latest);
    const earlier = this.byTest.get(test)?.slice(1 - MOST_KEPT) ?? [];
    if (this.isWanted) this.byTest.set(test, [...earlier, latest]);
  }

  /** Hands over what there is, and takes no more. */
  close(): Map<TestName, Transcript[]> {
    const all = new Map(this.byTest);
    this.isWanted = false;
    this.byTest.clear();
    return all;
  }
}
