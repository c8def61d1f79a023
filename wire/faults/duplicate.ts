import type { FaultDefinition } from './definition';

export const duplicate: FaultDefinition = {
  name: 'duplicate',
  byDefault: {
    fits: ({ delivery, callback }) => Boolean(delivery ?? callback),
    only: 'deliveries and callbacks',
  },
  interference: () => ({ deliveries: 2, answer: { type: 'reply' } }),
  describe: () => 'arrives twice',
};
