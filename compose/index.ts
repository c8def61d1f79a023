import { Engine } from './engine/api';
import { overrideFor } from './override';
import type { ComposeProject } from './project/files';
import { whyUnwrappable } from './project/layout';
import { declaredPorts, isTcp } from './project/model';
import { resolveProject } from './project/resolve';
import { isDatastore } from './project/storage';
import { stableName } from './stack/names';
import { plainWrapping } from './stack/start';

export { diagnose, type Diagnosis } from './doctor';
export type { ComposeProject } from './project/files';
export type { ComposeOptions } from './stack/compose-stack';
export { Switchboard } from './stack/switchboard';
export { keepStack, removeKeptStack, startComposeStack } from './stack/start';

export interface ProjectDescription {
  files: string[];
  services: {
    name: string;
    image?: string;
    ports: { published?: number; target: number }[];
    datastore: boolean;
    unwrappable?: string;
  }[];
}

/** The Compose override that wraps a project. Needs no engine. */
export async function renderOverride(project: ComposeProject): Promise<string> {
  const { model } = await resolveProject(project);
  return overrideFor(plainWrapping(project, model, stableName(project.root))).yaml;
}

/** The services that the project starts. Needs no engine. */
export async function describeProject(project: ComposeProject): Promise<ProjectDescription> {
  const { files, model } = await resolveProject(project);
  const active = Object.entries(model.services).filter(([name]) => model.active.includes(name));
  const services = active.map(([name, service]) => ({
    name,
    image: service.image,
    ports: declaredPorts(service).map((target) => {
      const port = service.ports?.find((port) => isTcp(port) && port.target === target);
      return { published: port?.published ? parseInt(port.published) : undefined, target };
    }),
    datastore: isDatastore(service),
    unwrappable: whyUnwrappable(service),
  }));
  return { files, services };
}

export function engineAnswers(): Promise<boolean> {
  return Engine.connect().then(
    () => true,
    () => false,
  );
}
