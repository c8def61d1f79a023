import type { EngineTraits } from '../engine/api';
import type { StackMember } from '../project/layout';
import type { Model, Mount } from '../project/model';
import type { MountPlan } from '../project/private-mounts';

/** What has one service trust the run's authority. */
export interface TrustChanges {
  mounts: Mount[];
  environment: Record<string, string>;
}

/** Everything that an override is made from. */
export interface Wrapping {
  model: Model;
  members: StackMember[];
  mounts: MountPlan;
  /** Where the engine keeps the volume of each private mount, by the mount's name, once it exists. */
  mountpoints?: Record<string, string>;
  /** The private stack's name. */
  project: string;
  /** Where its private copies of single files are. */
  folder: string;
  /** For its containers, networks and volumes. */
  labels: Record<string, string>;
  sidecarImage: string;
  /** Absent where the override is only printed. */
  engine?: EngineTraits;
  /** Starts the names of built images. The same for every stack of one project, to share a cache. */
  imagePrefix: string;
  imageLabels: Record<string, string>;
  freePorts: boolean;
  /** Leave subnets and addresses to the engine. */
  freeAddresses?: boolean;
  blockOutside: boolean;
  /** By service. */
  trust?: Record<string, TrustChanges>;
  /**
   * Let Compose wait for the sidecars, by health checks. Heckler does without when it starts the
   * stack: checks that are frequent enough for a quick start would load the machine for good.
   */
  standalone: boolean;
}

/** The container of one of Heckler's own services. */
export const containerName = ({ project }: Wrapping, service: string): string =>
  `${project}-${service.replace(/^heckler-/, '')}`;
