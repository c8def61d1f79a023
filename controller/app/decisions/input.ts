import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { sentence } from '../../config/yaml';

/** Options as the user gave them, once they fit a schema. */
export function validInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new HecklerError(
    'bad-option',
    `${String(issue?.path[0])}: ${sentence(issue?.message ?? '')}`,
    'See the --help of this command.',
  );
}
