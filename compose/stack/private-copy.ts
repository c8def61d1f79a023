import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createPrivateFolder } from '../../host/private-folder';
import type { Engine } from '../engine/api';
import { containersOf, serviceOf, type Container } from '../engine/containers';
import { docker, type Output } from '../engine/docker';
import { overrideFor } from '../override';
import { BUS_PASSWORD } from '../override/sidecar';
import type { Wrapping } from '../override/wrapping';
import { invocation, type ComposeInvocation } from '../project/command';
import type { ComposeProject } from '../project/files';
import { OWNER_FILE, OWNER_LABEL } from './owner';

const FREE_ADDRESSES_FILE = 'free-addresses';

export type Containers = Map<string, Container>;

/** Creates a folder under `.heckler/` that the host's other users cannot enter. */
export function makeFolder(root: string, folder: string): void {
  createPrivateFolder(root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

/** The user's project with our override on top, under its own name. */
export class PrivateCopy {
  readonly invocation: ComposeInvocation;
  /** See `Wrapping.mountpoints`. */
  readonly mountpoints: Record<string, string> = {};
  private readonly file: string;
  private variables: Record<string, string> = {};
  private trustChanges: Wrapping['trust'];

  constructor(
    readonly engine: Engine,
    readonly wrapping: Wrapping,
    readonly password: string,
    private readonly project: ComposeProject,
    private readonly files: string[],
  ) {
    this.file = join(wrapping.folder, 'override.yaml');
    this.invocation = invocation(project, [...files, this.file]);
  }

  /** Makes any `docker compose` act on this stack. */
  get env(): Record<string, string> {
    return {
      ...this.invocation.env,
      ...this.variables,
      COMPOSE_PROJECT_NAME: this.wrapping.project,
      [BUS_PASSWORD]: this.password,
    };
  }

  writeOverride(): void {
    const freeAddresses = existsSync(join(this.wrapping.folder, FREE_ADDRESSES_FILE));
    const { yaml, variables } = overrideFor({
      ...this.wrapping,
      freeAddresses,
      mountpoints: this.mountpoints,
      trust: this.trustChanges,
    });
    this.variables = variables;
    makeFolder(this.invocation.cwd, this.wrapping.folder);
    writeFileSync(join(this.wrapping.folder, OWNER_FILE), this.wrapping.labels[OWNER_LABEL] ?? '');
    writeFileSync(this.file, yaml);
  }

  trust(changes: Wrapping['trust']): void {
    this.trustChanges = changes;
    this.writeOverride();
  }

  /** Gives up the app's own subnets. A kept stack remembers that for later runs. */
  freeAddresses(): void {
    writeFileSync(join(this.wrapping.folder, FREE_ADDRESSES_FILE), '');
    this.writeOverride();
  }

  compose(command: string[], signal: AbortSignal, env?: Record<string, string>): Promise<Output> {
    const { cwd, args } = this.invocation;
    return docker([...args, ...command], { cwd, signal, env: { ...this.env, ...env } });
  }

  /** Builds these services' images, with `extraFiles` on top of the override. */
  build(services: string[], extraFiles: string[], signal: AbortSignal): Promise<Output> {
    const { cwd, args, env } = invocation(this.project, [...this.files, this.file, ...extraFiles]);
    // The project's name and an attestation would each make every build a new image.
    const stable = {
      COMPOSE_PROJECT_NAME: this.wrapping.imagePrefix,
      BUILDX_NO_DEFAULT_ATTESTATIONS: '1',
    };
    // The classic builder caches a step twice if two builds reach it at once. The next build may then
    // take the other copy, and give unchanged code a new image.
    const turns = process.env.DOCKER_BUILDKIT === '0' ? ['--parallel', '1'] : [];
    return docker([...args, ...turns, 'build', ...services], {
      cwd,
      signal,
      env: { ...this.env, ...env, ...stable },
    });
  }

  /** By Compose service. */
  async containers(): Promise<Containers> {
    const all = await containersOf(this.engine, this.wrapping.project);
    return new Map(all.map((container) => [serviceOf(container), container]));
  }
}
