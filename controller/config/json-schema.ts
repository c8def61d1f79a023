import { z } from 'zod';
import { configSchema } from './schema';

/** What heckler.schema.json holds. `npm run schema` writes it, and a test keeps it current. */
export const jsonSchema = (): object => ({
  title: 'heckler.yaml',
  ...z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' }),
});
