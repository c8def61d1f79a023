import type { FaultDefinition } from './definition';

export const customerDouble: FaultDefinition = {
  name: 'customer-double',
  customer: true,
  interference: () => ({ deliveries: 2, together: true, answer: { type: 'reply' } }),
  describe: () => 'is sent twice at once',
};
