import { HecklerError } from '../../wire/errors';
import { WATCH_MS } from '../analysis/late-work/awaited';
import { toMs } from './duration';
import { type Config, configSchema } from './schema';

/** How long after a test its work may start, and still be seen. A given settle window is the user's word. */
export function watchLimitOf({ given, settle, holdLimit, watchLimit }: Config): number {
  if (given.settle) return toMs(settle);
  return Math.max(WATCH_MS, toMs(watchLimit ?? fromEnvironment() ?? holdLimit));
}

function fromEnvironment(): string | undefined {
  const text = process.env.HECKLER_WATCH_LIMIT || undefined;
  if (configSchema.shape.watchLimit.safeParse(text).success) return text;
  throw new HecklerError(
    'bad-option',
    `HECKLER_WATCH_LIMIT is "${text}", which is no duration.`,
    'Give one such as 10s, or unset it.',
  );
}
