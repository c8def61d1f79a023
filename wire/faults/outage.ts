import type { FaultDefinition } from './definition';

export const outage: FaultDefinition = {
  name: 'outage',
  persistent: true,
  interference: () => ({ deliveries: 0, answer: { type: 'error' } }),
  describe: () => 'is refused, and so is every retry',
};
