import { resolve } from 'node:path';
import { HecklerError } from '../../../wire/errors';
import { commandText } from '../../config/command';
import { configFileOf, loadConfig } from '../../config/load';
import { canonical } from '../../model/fingerprint';
import type { Invocation } from '../../model/invocation';

/** Gives a text that is equal for invocations of one test, whether a flag or the config names it. */
export function testIdentities(root: string): (invocation: Invocation) => string {
  const known = new Map<string, string>();
  return (invocation) => {
    const key = canonical(invocation);
    if (!known.has(key)) known.set(key, identityOf(root, invocation));
    return known.get(key) as string;
  };
}

function identityOf(root: string, invocation: Invocation): string {
  try {
    const { test = '', testService } = loadConfig(root, invocation);
    const file = configFileOf(root, invocation);
    return canonical([commandText(test), testService, file && resolve(file)]);
  } catch (error) {
    // Its config file has gone. Whoever runs that test is told so.
    if (error instanceof HecklerError) return canonical(invocation);
    throw error;
  }
}
