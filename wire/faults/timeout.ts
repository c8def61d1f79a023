import { PROTOCOLS } from '../call';
import type { FaultDefinition } from './definition';

export const timeout: FaultDefinition = {
  name: 'timeout',
  protocols: [...PROTOCOLS, 'tcp'],
  interference: () => ({ deliveries: 0, answer: { type: 'silence' } }),
  describe: () => 'hangs and never arrives',
};
