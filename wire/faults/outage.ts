import { PROTOCOLS } from '../call';
import type { FaultDefinition } from './definition';

export const outage: FaultDefinition = {
  name: 'outage',
  persistent: true,
  protocols: PROTOCOLS,
  interference: () => ({ deliveries: 0, answer: { type: 'error' } }),
  describe: () => 'is refused, and so is every retry',
};
