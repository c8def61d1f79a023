import type { FaultDefinition } from './definition';

export const race: FaultDefinition = {
  name: 'race',
  customer: true,
  byDefault: {
    fits: ({ readsThenWrites }) => readsThenWrites === true,
    only: 'requests that read and then write',
  },
  interference: () => ({ deliveries: 2, together: true, answer: { type: 'reply' } }),
  describe: () => 'is held after a read while a second one runs',
};
