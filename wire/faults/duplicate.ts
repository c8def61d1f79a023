import type { FaultDefinition } from './definition';

export const duplicate: FaultDefinition = {
  name: 'duplicate',
  interference: () => ({ deliveries: 2, answer: { type: 'reply' } }),
  describe: () => 'arrives twice',
};
