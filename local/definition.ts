import { HecklerError } from '../wire/errors';

/** One entry under `local:` in heckler.yaml. */
export interface LocalService {
  /** A string runs in a shell; a list does not. */
  command: string | string[];
  cwd?: string;
  /** The ports that others know it by. The process listens on $PORT, or $PORT_<port> for each. */
  port?: number | number[];
  /** The host port on which the test reaches the first port. */
  publish?: number;
  env?: Record<string, string>;
  dependsOn?: string[];
}

export type LocalServices = Record<string, LocalService>;

export function portsOf(service: LocalService): number[] {
  return [service.port ?? []].flat();
}

/** The services' names, each after those that it depends on. */
export function startOrder(services: LocalServices): string[] {
  const order = new Set<string>();
  const visit = (name: string, path: string[]): void => {
    if (order.has(name)) return;
    if (path.includes(name)) {
      throw new HecklerError(
        'dependency-cycle',
        `The local services wait for each other: ${[...path, name].join(' → ')}.`,
        'Remove one of these from `dependsOn` in heckler.yaml.',
      );
    }
    for (const needed of services[name]?.dependsOn ?? []) {
      checkService(services, needed, `${name} depends on`);
      visit(needed, [...path, name]);
    }
    order.add(name);
  };
  for (const name of Object.keys(services)) visit(name, []);
  return [...order];
}

/** `use` completes "... "name", which is not a local service". */
export function checkService(services: LocalServices, name: string, use: string): void {
  if (Object.hasOwn(services, name)) return;
  throw new HecklerError(
    'unknown-service',
    `${use} "${name}", which is not a local service.`,
    `Use one of: ${Object.keys(services).join(', ')}.`,
  );
}
