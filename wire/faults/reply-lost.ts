import type { FaultDefinition } from './definition';

export const replyLost: FaultDefinition = {
  name: 'reply-lost',
  interference: () => ({ deliveries: 1, answer: { type: 'cut' } }),
  describe: () => 'is carried out but its reply is lost',
};
