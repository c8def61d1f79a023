import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { HecklerError } from '../wire/errors';
import { Engine } from './engine/api';
import { PROJECT_LABEL } from './engine/containers';
import { BUS_IMAGE } from './override/sidecar';
import { requireCompose } from './project/command';
import type { ComposeProject } from './project/files';
import { layOut } from './project/layout';
import { isTcp, type Model } from './project/model';
import { planMounts, sharingWarnings } from './project/private-mounts';
import { resolveProject } from './project/resolve';
import { refuseExternalVolumes } from './project/storage';
import { portTaken } from './stack/failures';
import { Forwarder } from './stack/forwarder';
import { keptName } from './stack/names';
import { startComposeStack } from './stack/start';

export interface Diagnosis {
  name: string;
  status: 'ok' | 'warning' | 'failed';
  detail: string;
  next?: string;
}

/** Checks what a run needs, without starting the user's app. */
export async function diagnose(
  project: ComposeProject,
  progress: (line: string) => void,
): Promise<Diagnosis[]> {
  const found: Diagnosis[] = [];
  /** `work` gives the detail of a success, or warnings. Returns whether it did not throw. */
  const check = async (
    name: string,
    work: () => Promise<string | string[]>,
    severity: Diagnosis['status'] = 'failed',
  ): Promise<boolean> => {
    try {
      const result = await work();
      const status = typeof result === 'string' ? 'ok' : 'warning';
      for (const detail of [result].flat()) found.push({ name, status, detail });
      return true;
    } catch (error) {
      if (!(error instanceof HecklerError)) throw error;
      const detail = [error.message, error.detail].filter(Boolean).join('\n');
      found.push({ name, status: severity, detail, next: error.next });
      return false;
    }
  };

  let engine: Engine | undefined;
  let model: Model | undefined;
  await check('Docker engine', async () => {
    engine = await Engine.connect();
    return `version ${(await engine.ask((client) => client.version())).Version}`;
  });
  if (!(await check('Docker Compose', async () => `version ${await requireCompose()}`))) {
    return found;
  }
  await check('Compose files', async () => {
    const resolved = await resolveProject(project);
    model = resolved.model;
    return resolved.files.join(', ');
  });
  if (model) {
    const app = model;
    await check('Services', async () => checkServices(app));
    await check('Storage', async () => checkStorage(app, project), 'warning');
    await check('Host ports', () => checkPorts(app, project.root, engine), 'warning');
  }
  if (engine) await check('Interception', () => checkInterception(progress));
  return found;
}

const orElse = (warnings: string[], fine: string): string | string[] =>
  warnings.length > 0 ? warnings : fine;

function checkServices(model: Model): string | string[] {
  const warnings = layOut(model).flatMap(({ service, unwrappable }) =>
    unwrappable ? [`${service} runs without a sidecar: ${unwrappable}.`] : [],
  );
  return orElse(warnings, `all can be wrapped: ${model.active.join(', ')}`);
}

function checkStorage(model: Model, { root, shareMounts }: ComposeProject): string | string[] {
  refuseExternalVolumes(model, model.active);
  const warnings = sharingWarnings(model, model.active, planMounts(model, root, shareMounts), root);
  return orElse(warnings, 'nothing writable is shared with your own stack');
}

async function checkPorts(model: Model, root: string, engine?: Engine): Promise<string> {
  const label = [`${PROJECT_LABEL}=${keptName(root)}`];
  const kept = await engine?.ask((client) => client.listContainers({ filters: { label } }));
  if (kept?.length) return 'held by the kept stack';
  const ports = layOut(model)
    .flatMap(({ definition }) => definition.ports ?? [])
    .filter(isTcp)
    .map(({ published }) => Number(published))
    .filter((port) => port > 0);
  for (const port of ports) {
    await new Forwarder().listen(port).then(
      (forwarder) => forwarder.close(),
      (error: NodeJS.ErrnoException) => {
        if (error.code === 'EADDRINUSE') throw portTaken(port);
      },
    );
  }
  return ports.length > 0 ? `free: ${ports.join(', ')}` : 'none is fixed';
}

/** Wraps a stack of one service, as a run would. */
async function checkInterception(progress: (line: string) => void): Promise<string | string[]> {
  const root = await mkdtemp(join(tmpdir(), 'doctor-'));
  try {
    await writeFile(join(root, 'compose.yaml'), `services: {probe: {image: "${BUS_IMAGE}"}}`);
    const stack = await startComposeStack({
      ...{ root, files: ['compose.yaml'], profiles: [], envFiles: [], recreate: [] },
      ...{ freePorts: true, blockOutside: false, freshStack: false, reuseKept: false },
      allowExternalVolumes: false,
      startTimeoutMs: 120_000,
      signal: new AbortController().signal,
      progress,
    });
    await stack.stop();
    return orElse(stack.warnings, 'a sidecar set its rules and answered on the bus');
  } finally {
    await rm(root, { recursive: true, force: true });
  }
}
