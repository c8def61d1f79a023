import type { FaultDefinition } from './definition';

/** The call arrives in its turn, and it is its repeat that other work passes. */
export const LATE_REPEAT = 'overtaken:repeat';

export const overtaken: FaultDefinition = {
  name: 'overtaken',
  parameter: 'repeat',
  protocols: ['http', 'grpc', 'redis', 'postgres', 'mysql', 'mongodb'],
  byDefault: { fits: () => true, only: 'calls that other work can pass' },
  interference: (repeat) => ({
    deliveries: repeat ? 2 : 1,
    waits: true,
    answer: { type: 'reply' },
  }),
  describe: (repeat) =>
    repeat ? 'arrives again after the one that follows it' : 'is held while later work passes it',
};
