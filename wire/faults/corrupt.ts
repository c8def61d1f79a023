import type { FaultDefinition } from './definition';

export const corrupt: FaultDefinition = {
  name: 'corrupt',
  protocols: ['http', 'grpc'],
  interference: () => ({ deliveries: 1, answer: { type: 'garbled' } }),
  describe: () => 'is carried out but answered with a wrong body',
};
