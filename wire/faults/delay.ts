import type { FaultDefinition } from './definition';

const DEFAULT_MS = '2000';

export const delay: FaultDefinition = {
  name: 'delay',
  parameter: 'milliseconds',
  interference: (ms = DEFAULT_MS) => ({ deliveries: 1, answer: { type: 'late', ms: Number(ms) } }),
  describe: (ms = DEFAULT_MS) => `is answered ${ms} ms late`,
};
