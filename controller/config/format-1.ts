// All that a project of format 1 does in the old way. Nothing else asks which format is in force.
import { PROTOCOLS } from '../../wire/protocols';
import type { Format } from '../model/format';
import type { Options } from './schema';

interface OldDefault<Key extends keyof Options> {
  was: Options[Key];
  /** Completes "it goes without ...". */
  lacks: string;
}

/** Options whose default has changed. A key or a flag that is given always wins. */
const OLD_DEFAULTS: { [Key in keyof Options]?: OldDefault<Key> } = {
  faults: { was: ['error', 'reset', 'timeout', 'reply-lost'], lacks: 'the newer default faults' },
  restore: { was: false, lacks: 'restoring its stores' },
  split: { was: 'none', lacks: 'splitting a suite into its tests' },
  protocols: { was: ['http', 'grpc', 'smtp', 'redis', 'postgres'], lacks: 'the newer protocols' },
  tls: { was: false, lacks: 'the calls inside TLS' },
};

/** What no option controls, and is off in format 1. Each text completes "it goes without ...". */
const NEW_FEATURES = {
  healing: 'the check that the app heals after a fault',
  narrowing: 'narrowed runs that leave the rest alone',
  polls: 'plans that stay the same however often a test polls',
  quickSearch: 'the quicker search, which tries the likeliest harm first',
  storedEffects: 'seeing what changes in its stores',
  differences: 'the closer comparison of outcomes, which names their harm',
  apiNames: 'the names that GraphQL, JSON-RPC, AWS and SOAP give their calls',
  secretsByValue: 'the closer search for secrets in outcomes',
  outsideConsent: 'the guard against sending a call twice to a host outside the stack',
  redisTransactions: 'faults within Redis transactions',
  lateWork: 'following work through queues, callbacks and timers',
};

export type Features = Record<keyof typeof NEW_FEATURES, boolean>;

export function defaultsOf(format: Format): Partial<Options> {
  const rows = format === 1 ? Object.entries(OLD_DEFAULTS) : [];
  return Object.fromEntries(rows.map(([key, { was }]) => [key, was]));
}

export function featuresOf(format: Format): Features {
  const rows = Object.keys(NEW_FEATURES).map((name) => [name, format !== 1]);
  return Object.fromEntries(rows) as Features;
}

/** A protocol that format 1 did not know stays unread there, until the user names it. */
export function unreadProtocolsOf(format: Format, chosen: string[]): string[] {
  const known = defaultsOf(format).protocols ?? PROTOCOLS;
  return PROTOCOLS.filter((name) => !known.includes(name) && !chosen.includes(name));
}

/** What a project is missing, apart from the options that its user has set. */
export function lackedBy(format: Format, given: string[]): string[] {
  if (format !== 1) return [];
  const defaulted = Object.entries(OLD_DEFAULTS).filter(([key]) => !given.includes(key));
  return [...Object.values(NEW_FEATURES), ...defaulted.map(([, { lacks }]) => lacks)];
}
