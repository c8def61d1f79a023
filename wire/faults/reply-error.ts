import { PROTOCOLS } from '../call';
import type { FaultDefinition } from './definition';

export const replyError: FaultDefinition = {
  name: 'reply-error',
  parameter: 'code',
  protocols: PROTOCOLS,
  interference: (code) => ({ deliveries: 1, answer: { type: 'error', code } }),
  describe: (code) => `is carried out but answered with ${code ?? 'an error'}`,
};
