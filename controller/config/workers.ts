import { HecklerError } from '../../wire/errors';
import { type Config, configSchema } from './schema';

export function workersFromEnvironment(): Config['workers'] {
  const text = process.env.HECKLER_WORKERS || undefined;
  const parsed = configSchema.shape.workers.safeParse(Number(text) || text);
  if (parsed.success) return parsed.data;
  throw new HecklerError(
    'bad-option',
    `HECKLER_WORKERS is "${text}", which is no number of workers.`,
    'Give a number from 1 to 64, or auto, or unset it.',
  );
}

export const asksForSeveralStacks = ({ workers = 1 }: Config): boolean => workers !== 1;

/**
 * Whether the options leave Heckler free to add stacks unasked. The user's own commands, and hosts outside
 * the stack, may hold state that all the stacks would share. A count of executions needs them in one order.
 */
export const leavesRoomForStacks = (config: Config): boolean =>
  config.reset === undefined &&
  Object.keys(config.observations).length === 0 &&
  config.allowOutside.length === 0 &&
  config.maxExecutions === undefined;
