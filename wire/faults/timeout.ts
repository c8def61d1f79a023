import type { FaultDefinition } from './definition';

export const timeout: FaultDefinition = {
  name: 'timeout',
  interference: () => ({ deliveries: 0, answer: { type: 'silence' } }),
  describe: () => 'hangs and never arrives',
};
