import type { FaultDefinition } from './definition';

export const reset: FaultDefinition = {
  name: 'reset',
  byDefault: { fits: () => true },
  interference: () => ({ deliveries: 0, answer: { type: 'cut' } }),
  describe: () => 'is cut before it arrives',
};
