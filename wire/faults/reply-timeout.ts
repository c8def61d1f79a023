import { PROTOCOLS } from '../call';
import type { FaultDefinition } from './definition';

export const replyTimeout: FaultDefinition = {
  name: 'reply-timeout',
  protocols: PROTOCOLS,
  interference: () => ({ deliveries: 1, answer: { type: 'silence' } }),
  describe: () => 'is carried out but never answered',
};
