// The parts of `docker compose config --format json` that Heckler reads.

export interface Port {
  target: number;
  /** A port or a range. Absent when the engine chooses. */
  published?: string;
  host_ip?: string;
  protocol?: string;
}

export interface Mount {
  type: string;
  source?: string;
  target: string;
  read_only?: boolean;
  volume?: { nocopy?: boolean; subpath?: string };
  bind?: { selinux?: string; create_host_path?: boolean };
}

/** A service's use of a secret or a config. */
interface Grant {
  source: string;
  target?: string;
}

export interface Attachment {
  aliases?: string[];
  ipv4_address?: string;
  ipv6_address?: string;
}

export interface Dependency {
  condition: string;
  required?: boolean;
}

export interface Build {
  /** An absolute path, or a URL. */
  context?: string;
  dockerfile?: string;
  platforms?: string[];
}

export interface ComposeService {
  [field: string]: unknown;
  image?: string;
  build?: Build;
  entrypoint?: string[] | null;
  command?: string[] | null;
  working_dir?: string;
  environment?: Record<string, string | null>;
  secrets?: Grant[];
  configs?: Grant[];
  container_name?: string;
  hostname?: string;
  network_mode?: string;
  networks?: Record<string, Attachment | null>;
  ports?: Port[];
  expose?: string[];
  links?: string[];
  external_links?: string[];
  sysctls?: Record<string, string>;
  depends_on?: Record<string, Dependency>;
  volumes?: Mount[];
  volumes_from?: string[];
  labels?: Record<string, string>;
  scale?: number;
  deploy?: { replicas?: number };
  runtime?: string;
  pull_policy?: string;
  pre_start?: { image?: string }[];
}

export interface ComposeNetwork {
  name: string;
  external?: boolean;
  internal?: boolean;
  driver?: string;
  driver_opts?: Record<string, string>;
  ipam?: { config?: { subnet?: string }[] };
}

export interface Volume {
  name: string;
  external?: boolean;
  driver?: string;
  driver_opts?: Record<string, string>;
}

/** An entry of `secrets` or `configs`. */
interface DeclaredFile {
  file?: string;
  environment?: string;
  content?: string;
}

/** Holds the project's secrets, so it stays in memory. Dollar signs are literal. */
export interface Model {
  /** The name of the developer's own stack. */
  name: string;
  /** Those of inactive profiles too, since a test may start one. */
  services: Record<string, ComposeService>;
  networks: Record<string, ComposeNetwork>;
  volumes: Record<string, Volume>;
  secrets?: Record<string, DeclaredFile>;
  configs?: Record<string, DeclaredFile>;
  /** The services that `docker compose up` would start. */
  active: string[];
}

export function mapValues<A, B>(
  record: Record<string, A>,
  change: (value: A, key: string) => B,
): Record<string, B> {
  return Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, change(value, key)]),
  );
}

/** Changes every string inside plain data. Instances of classes stay as they are. */
export function mapStrings(data: unknown, change: (text: string) => unknown): unknown {
  if (typeof data === 'string') return change(data);
  if (Array.isArray(data)) return data.map((item) => mapStrings(item, change));
  if (typeof data !== 'object' || data === null || data.constructor?.name !== 'Object') return data;
  return mapValues(data as Record<string, unknown>, (value) => mapStrings(value, change));
}

export const isTcp = (port: Port): boolean => (port.protocol ?? 'tcp') === 'tcp';

/** The TCP ports that a service publishes, then those that it exposes. Ranges say too little. */
export function declaredPorts(service: ComposeService): number[] {
  const published = (service.ports ?? []).filter(isTcp).map((port) => port.target);
  return [...new Set([...published, ...tcpPorts(service.expose ?? [])])];
}

/** Reads `80` and `80/tcp`. */
export function tcpPorts(specs: string[]): number[] {
  return specs.filter((spec) => /^\d+(\/tcp)?$/.test(spec)).map((spec) => parseInt(spec));
}

export function hasStaticAddress(service: ComposeService): boolean {
  return Object.values(service.networks ?? {}).some((on) => on?.ipv4_address ?? on?.ipv6_address);
}
