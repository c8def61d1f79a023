import type { OrderHold, SecondTiming } from '../../wire/order';
import type { CallPath } from './call';

/** How one run carries out a fault that forces an order. It is no part of the plan's identity. */
export interface Staging {
  second?: SecondTiming;
  /** The second is another customer's. The first is the `nth` of its operation in its test, from 0. */
  other?: { nth: number };
  hold?: Omit<OrderHold, 'passing'> & { path: CallPath; passing?: CallPath[] };
}

export interface Fault {
  /** As `parseFault` reads it. */
  kind: string;
  path: CallPath;
  /** The name of the test that makes the call, where a suite was split. */
  test?: string;
  /** Never in a stored plan. */
  staging?: Staging;
}

export type Plan = Fault[];

export const HEALTHY = 'healthy';

/** Which plans a search is responsible for. */
export interface Bound {
  /** Customer behaviours among them. */
  faults: string[];
  /** The user named no faults, so each is tried only where it is a default. */
  byDefault?: boolean;
  protocols: string[];
  maxFaults: number | 'all';
  prune: boolean;
  /** Chooses the calls at which further kinds of fault are sampled. */
  seed?: number;
  /** Fault only calls from or to these services. Empty: all. */
  services: string[];
  /** Fault only calls whose operation fits one of these globs. Empty: all. */
  operations: string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
}

/** A part of a bound: these faults, on calls of these protocols. */
export type BoundPart = Pick<Bound, 'faults' | 'protocols'>;

export interface PrunedPlan {
  id: string;
  plan: Plan;
  /** The execution that stands for it. */
  standIn: string;
  reason: 'alike' | 'hidden' | 'no-timeout' | 'sampled' | 'shared';
}

export type Audited = Omit<PrunedPlan, 'plan'>;
