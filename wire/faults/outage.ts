import { describeCode, type FaultDefinition } from './definition';

/** An outage ends after so many refusals, or the hold limit, so that retries with no end show as such. */
export const MOST_REFUSALS = 100;

export const outage: FaultDefinition = {
  name: 'outage',
  parameter: 'code',
  persistent: true,
  interference: (code) => ({ deliveries: 0, answer: { type: 'error', code } }),
  describe: (code) =>
    `is refused${code === undefined ? '' : ` with ${describeCode(code)}`}, and so is every retry`,
};
