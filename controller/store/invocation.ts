import { z } from 'zod';
import type { Redactor } from '../../wire/redaction';
import { type Config, configSchema, type Flags } from '../config/schema';
import { redactorFor } from '../config/secrets';
import type { Invocation } from '../model/invocation';

/** The flags that say how to run the test. Those that choose plans or outputs are not kept. */
const KEPT: (keyof Flags)[] = [
  'test',
  'split',
  'reset',
  'mode',
  'files',
  'profiles',
  'envFiles',
  'testService',
  'recreate',
  'freshStack',
  'freePorts',
  'allowExternalVolumes',
  'shareMounts',
  'blockOutside',
  'tls',
  'opaque',
  'settle',
  'holdLimit',
  'testTimeout',
  'startTimeout',
  'idle',
];

export const storedInvocation = z.object({
  flags: z.custom<Flags>(
    (flags) => configSchema.safeParse(flags).success,
    'expected options as in heckler.yaml',
  ),
  configFile: z.string().optional(),
});

/** What `heckler replay` needs to run the same test again, without secrets. */
export function invocationToStore({ flags, configFile }: Invocation, config: Config): Invocation {
  return { flags: flagsToStore(flags, redactorFor(config)), ...(configFile && { configFile }) };
}

export function flagsToStore(flags: Flags, redactor: Redactor): Flags {
  const kept = Object.entries(flags).filter(([name]) => KEPT.includes(name as keyof Flags));
  return redactor.value(Object.fromEntries(kept)) as Flags;
}
