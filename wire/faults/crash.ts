import type { FaultDefinition } from './definition';

export const crash: FaultDefinition = {
  name: 'crash',
  interference: () => ({ deliveries: 1, answer: { type: 'silence' }, kills: true }),
  describe: () => 'is carried out but its caller crashes before the reply',
  onDelivery: 'is handled but its consumer crashes before the ack',
};
