import type { FaultDefinition } from './definition';

export const stall: FaultDefinition = {
  name: 'stall',
  interference: () => ({ deliveries: 1, answer: { type: 'stalled' } }),
  describe: () => 'is carried out but its reply stalls halfway',
};
