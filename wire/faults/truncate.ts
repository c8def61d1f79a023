import type { FaultDefinition } from './definition';

export const truncate: FaultDefinition = {
  name: 'truncate',
  interference: () => ({ deliveries: 1, answer: { type: 'half' } }),
  describe: () => 'is carried out but its reply is cut in half',
};
