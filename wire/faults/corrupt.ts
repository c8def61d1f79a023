import type { FaultDefinition } from './definition';

export const corrupt: FaultDefinition = {
  name: 'corrupt',
  interference: () => ({ deliveries: 1, answer: { type: 'garbled' } }),
  describe: () => 'is carried out but answered with a wrong body',
};
