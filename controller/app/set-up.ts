// Setting a project up, and looking after its stack.
import { join } from 'node:path';
import {
  describeProject,
  diagnose,
  keepStack,
  removeKeptStack,
  renderOverride,
} from '../../compose';
import { initialConfig } from '../config/init';
import { CONFIG_FILE, findConfigFile } from '../config/load';
import type { Invocation } from '../model/invocation';
import type { CommandScope } from '../runtime/context';
import { composeOptions, composeProject } from '../runtime/execution/start-stack';
import { shown, writeWhole } from '../store/files';
import { contextOf } from './context';

/** Writes a short config file, unless the project has one. */
export async function initProject(
  scope: CommandScope,
  given: Invocation,
): Promise<{ file: string; existed: boolean }> {
  const existing = findConfigFile(scope.root);
  if (existing) return { file: shown(existing), existed: true };
  const { root, config } = contextOf(scope, given);
  const project = await describeProject(composeProject(root, config));
  writeWhole(join(root, CONFIG_FILE), initialConfig(root, project, config));
  return { file: CONFIG_FILE, existed: false };
}

export function checkSetUp(scope: CommandScope, given: Invocation): ReturnType<typeof diagnose> {
  const { root, config, emit } = contextOf(scope, given);
  return diagnose(composeProject(root, config), (text) => emit({ type: 'step', text }));
}

export function startKeptStack(
  scope: CommandScope,
  given: Invocation,
): ReturnType<typeof keepStack> {
  return keepStack(composeOptions(contextOf(scope, given)));
}

/** Resolves to whether there was one. */
export function stopKeptStack({ root, emit }: CommandScope): Promise<boolean> {
  return removeKeptStack(root, (text) => emit({ type: 'step', text }));
}

/** The Compose override that wraps the app. */
export function wrappingOverride(scope: CommandScope, given: Invocation): Promise<string> {
  const { root, config } = contextOf(scope, given);
  return renderOverride(composeProject(root, config));
}
