// Only the test sets the stack to work, so a call that nobody waits for and that is no noise has
// its cause among the execution's leads. This chooses which.
import type { CallShape } from '../../wire/call';
import { entryKeyOf, type LateWorkSettings, type Origin } from '../../wire/late-work';
import { now } from '../recording/clock';
import { best } from './cause';
import type { KnownLead, Leads } from './leads';
import { anyOf } from './patterns';

export interface Orphan extends CallShape {
  write: boolean;
  values: number[];
}

export interface ChosenLead {
  lead: KnownLead;
  /** `guess`: it is merely the latest. */
  basis: 'value' | 'origin' | 'guess';
  /** Another of the test's requests might as well have caused it. */
  uncertain: boolean;
}

interface CompiledOrigin extends Origin {
  fitsCall(shape: CallShape): boolean;
  fitsEntry(shape: CallShape): boolean;
}

export class Elimination {
  private readonly origins: CompiledOrigin[];

  constructor(
    private readonly leads: Leads,
    private readonly settings: LateWorkSettings,
  ) {
    this.origins = settings.origins.map((origin) => ({
      ...origin,
      fitsCall: anyOf([origin.call]),
      fitsEntry: anyOf([origin.entry]),
    }));
  }

  /** The healthy runs showed such a call only as late work, and the request for it has come. */
  isAlwaysLate(call: CallShape): boolean {
    return this.origins.some(
      (origin) => origin.exclusive && origin.fitsCall(call) && this.entriesOf(origin).length > 0,
    );
  }

  /** `service` is where the call was made, or where the message was delivered. */
  choose(call: Orphan, service: string): ChosenLead | null {
    const entries = this.learnedEntries(call);
    const reachable = this.leads.all.filter(
      (lead) => this.isInReach(lead) && (!entries || entries.includes(entryKeyOf(lead.key))),
    );
    const into = reachable.filter(({ kind, to }) => kind !== 'message' && to === service);
    const possible = into.length > 0 ? into : reachable.filter(isEntry);
    const likely = best(possible, (lead) => Number(setsOffWork(lead)));
    const shared = (lead: KnownLead): number => {
      const sources = into.length > 0 ? [lead] : reachable.filter(isBeneath(lead));
      return call.values.filter((value) => sources.some(({ values }) => values.has(value))).length;
    };
    const closest = best(likely, shared);
    const rank = ({ key, startedAt }: KnownLead): number =>
      entries ? -entries.indexOf(entryKeyOf(key)) : startedAt;
    const [lead] = best(best(closest, rank), ({ startedAt }) => startedAt);
    if (!lead) return null;

    const isLatest = likely.every(({ startedAt }) => startedAt <= lead.startedAt);
    const standsOut = shared(lead) > 0 && closest.length === 1 && isLatest;
    const hasRival = possible.some(({ key }) => entryKeyOf(key) !== entryKeyOf(lead.key));
    return {
      lead,
      basis: shared(lead) > 0 ? 'value' : entries ? 'origin' : 'guess',
      uncertain: hasRival && !standsOut && lead.kind === 'request',
    };
  }

  /** The keys of the requests that the healthy runs point to, those whose time fits best first. */
  private learnedEntries(call: CallShape): string[] | null {
    const timed = this.origins
      .filter((origin) => origin.fitsCall(call))
      .flatMap((origin) =>
        this.entriesOf(origin).map((entry) => {
          const miss = Math.abs(ageOf(entry) - origin.afterMs);
          return { origin, entry, miss };
        }),
      )
      .sort((a, b) => a.miss - b.miss);
    const likeliest = timed[0]?.origin;
    if (!likeliest) return null;
    return timed.filter(({ entry }) => likeliest.fitsEntry(entry)).map(({ entry }) => entry.key);
  }

  private entriesOf({ fitsEntry, marked }: CompiledOrigin): KnownLead[] {
    return this.leads.all.filter(
      (lead) => isEntry(lead) && lead.marked === marked && fitsEntry(lead),
    );
  }

  private isInReach(lead: KnownLead): boolean {
    return ageOf(lead) <= (this.settings.reachMs ?? Infinity);
  }
}

/** A read seldom leaves work behind. */
export const setsOffWork = ({ write, kind }: KnownLead): boolean => write || kind === 'delivery';

const isEntry = ({ key }: KnownLead): boolean => key === entryKeyOf(key);

const isBeneath =
  (entry: KnownLead) =>
  ({ key }: KnownLead): boolean =>
    entryKeyOf(key) === entry.key;

const ageOf = ({ endedAt }: KnownLead): number => (endedAt === undefined ? 0 : now() - endedAt);
