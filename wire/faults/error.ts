import { describeCode, type FaultDefinition } from './definition';

export const error: FaultDefinition = {
  name: 'error',
  parameter: 'code',
  interference: (code) => ({ deliveries: 0, answer: { type: 'error', code } }),
  describe: (code) => `is refused with ${describeCode(code)}`,
};
