import type { FaultDefinition } from './definition';

export const customerRetry: FaultDefinition = {
  name: 'customer-retry',
  customer: true,
  interference: () => ({ deliveries: 2, answer: { type: 'reply' } }),
  describe: () => 'loses its reply and is sent again',
};
