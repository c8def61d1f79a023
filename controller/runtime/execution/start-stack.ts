import {
  type ComposeOptions,
  type ComposeProject,
  engineAnswers,
  startComposeStack,
} from '../../../compose';
import { startLocalStack } from '../../../local';
import { HecklerError } from '../../../wire/errors';
import type { Stack } from '../../../wire/stack';
import { argumentsOf } from '../../config/command';
import { toMs } from '../../config/duration';
import type { Config } from '../../config/schema';
import { learnStackSecrets } from '../../config/secrets';
import { asksForSeveralStacks } from '../../config/workers';
import type { Context } from '../context';

export async function chooseMode({ mode, local }: Config): Promise<Stack['kind']> {
  if (mode !== 'auto') return mode;
  return local && !(await engineAnswers()) ? 'local' : 'compose';
}

export function composeProject(
  root: string,
  { files, profiles, envFiles, shareMounts }: Config,
): ComposeProject {
  return { root, files, profiles, envFiles, shareMounts };
}

export function composeOptions({ root, config, signal, emit }: Context): ComposeOptions {
  const { testService, recreate, freshStack, allowExternalVolumes, blockOutside } = config;
  return {
    ...composeProject(root, config),
    testService,
    recreate,
    freshStack,
    allowExternalVolumes,
    blockOutside,
    allowOutside: config.allowOutside,
    readTls: config.tls,
    testCommand: config.test === undefined ? [] : argumentsOf(config.test),
    signal,
    learnSecrets: (sources) => learnStackSecrets(root, config, sources),
    progress: (text) => emit({ type: 'step', text }),
    freePorts: config.freePorts || asksForSeveralStacks(config),
    startTimeoutMs: toMs(config.startTimeout),
    reuseKept: !asksForSeveralStacks(config),
  };
}

/** `isFurther`: the command has a stack already. */
export async function startStack(
  mode: Stack['kind'],
  context: Context,
  {
    isFurther,
    ...own
  }: Pick<ComposeOptions, 'attendOutside' | 'switchboard'> & { isFurther: boolean },
): Promise<Stack> {
  const further = { freePorts: true, reuseKept: false, hasImages: true };
  const options = { ...composeOptions(context), ...(isFurther && further) };
  if (mode === 'compose') return startComposeStack({ ...options, ...own });
  learnStackSecrets(context.root, context.config);
  const services = context.config.local;
  if (!services) {
    throw new HecklerError(
      'no-local-services',
      'heckler.yaml describes no local processes.',
      'Add a `local:` section, or use --mode compose.',
    );
  }
  if (options.testService) {
    throw new HecklerError(
      'bad-option',
      '--test-service needs a Compose stack.',
      'Start Docker, or give a test command.',
    );
  }
  return startLocalStack({ ...options, services });
}
