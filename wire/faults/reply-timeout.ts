import type { FaultDefinition } from './definition';

export const replyTimeout: FaultDefinition = {
  name: 'reply-timeout',
  interference: () => ({ deliveries: 1, answer: { type: 'silence' } }),
  describe: () => 'is carried out but never answered',
};
