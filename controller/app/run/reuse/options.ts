import type { Stack } from '../../../../wire/stack';
import { boundOf } from '../../../config/load';
import type { Config } from '../../../config/schema';
import { canonical, fingerprint } from '../../../model/fingerprint';

/** Options that cannot change what a plan's execution shows. */
const INCIDENTAL: (keyof Config)[] = [
  'suite',
  'faults',
  'protocols',
  'maxFaults',
  'customer',
  'prune',
  'audit',
  'seed',
  'services',
  'operations',
  'maxExecutions',
  'maxTime',
  'resume',
  'changed',
  'workers',
  'shard',
  'queue',
  'freePorts',
  'startTimeout',
  'silence',
  'strict',
  'junit',
  'markdown',
  'out',
];

export const executionOptions = (config: Config): [string, unknown][] =>
  Object.entries(config).filter(([name]) => !INCIDENTAL.includes(name as keyof Config));

/** The same for searches that can share their results, in any checkout of the project. */
export function searchKey(root: string, config: Config, mode: Stack['kind']): string {
  // Each local service's definition counts only where that service takes part.
  const options = executionOptions(config).filter(([name]) => name !== 'local' && name !== 'mode');
  const text = canonical([Object.fromEntries(options), boundOf(config), mode]);
  return fingerprint(text.replaceAll(root, '.'));
}
