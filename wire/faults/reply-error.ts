import { describeCode, type FaultDefinition } from './definition';

export const replyError: FaultDefinition = {
  name: 'reply-error',
  parameter: 'code',
  interference: (code) => ({ deliveries: 1, answer: { type: 'error', code } }),
  describe: (code) => `is carried out but answered with ${describeCode(code)}`,
};
