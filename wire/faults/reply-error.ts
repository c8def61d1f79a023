import { traitsOf } from '../protocols';
import { describeCode, type FaultDefinition } from './definition';

export const replyError: FaultDefinition = {
  name: 'reply-error',
  parameter: 'code',
  byDefault: {
    fits: ({ protocol, write }) => write && traitsOf(protocol).servesCustomers === true,
    only: 'HTTP and gRPC writes',
  },
  interference: (code) => ({ deliveries: 1, answer: { type: 'error', code } }),
  describe: (code) => `is carried out but answered with ${describeCode(code)}`,
};
