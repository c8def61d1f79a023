import { loadConfig } from '../config/load';
import type { Invocation } from '../model/invocation';
import type { CommandScope, Context } from '../runtime/context';

/** What was given now, over what was recorded. */
export function over(recorded: Invocation | undefined, given: Invocation): Invocation {
  return {
    flags: { ...recorded?.flags, ...given.flags },
    configFile: given.configFile ?? recorded?.configFile,
  };
}

export function contextOf({ root, signal, emit }: CommandScope, invocation: Invocation): Context {
  return { root, signal, emit, config: loadConfig(root, invocation) };
}
