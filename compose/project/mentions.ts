import type { StackMember } from './layout';

/** Whether a service depends on another, or has one of its host names in a variable or a command. */
export function mentions({ definition, service }: StackMember, other: StackMember): boolean {
  if (service === other.service) return false;
  if (definition.depends_on?.[other.service]) return true;
  const { hostname, container_name: containerName, networks = {} } = other.definition;
  const aliases = Object.values(networks).flatMap((attachment) => attachment?.aliases ?? []);
  const names = [other.service, hostname, containerName, ...aliases];
  const { environment, command, entrypoint } = definition;
  const values = [Object.values(environment ?? {}), command, entrypoint].flat();
  // In `redis://cache`, the host is cache.
  const words = values
    .join(' ')
    .replace(/[\w+]+:\/\//g, ' ')
    .split(/[^\w.-]+/);
  return names.some((name) => name !== undefined && words.includes(name));
}
