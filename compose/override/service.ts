import { sidecarAround, type StackMember } from '../project/layout';
import {
  mapStrings,
  mapValues,
  type ComposeService,
  type Model,
  type Mount,
} from '../project/model';
import { privateMountsOf } from '../project/private-mounts';
import { ownNetworking } from './networks';
import { MOVED, sysctls } from './sidecar';
import { copiersFor, withPrivateMounts } from './storage';
import { containerName, type Wrapping } from './wrapping';
import { REMOVE, Replace, Variable, type YamlFields } from './yaml';

/** What to change in a service that the user declared. `member` is absent if we do not start it. */
export function serviceChanges(wrapping: Wrapping, name: string, member?: StackMember): YamlFields {
  const service = wrapping.model.services[name] ?? {};
  const trust = wrapping.trust?.[name];
  return {
    labels: wrapping.labels,
    container_name: service.container_name && REMOVE,
    ...imageChanges(wrapping, name, service),
    ...(member?.sidecar
      ? joinSidecar(wrapping, service, member.sidecar)
      : withoutSidecar(wrapping, service, member)),
    volumes: mounts(wrapping, service, trust?.mounts ?? []),
    environment: trust?.environment,
    depends_on: new Replace(dependencies(wrapping, service, member?.sidecar)),
  };
}

function mounts(wrapping: Wrapping, service: ComposeService, added: Mount[]): Replace | undefined {
  if (added.length + privateMountsOf(wrapping, service).length === 0) return undefined;
  const isKept = ({ target }: Mount): boolean => !added.some((other) => other.target === target);
  return new Replace([...withPrivateMounts(wrapping, service).filter(isKept), ...added]);
}

/** Compose 5.5 hands a `pre_start` hook its service's `network_mode` without resolving `service:`. */
function networkOf(wrapping: Wrapping, service: ComposeService, sidecar: string): string {
  return service.pre_start ? `container:${containerName(wrapping, sidecar)}` : `service:${sidecar}`;
}

function joinSidecar(wrapping: Wrapping, service: ComposeService, sidecar: string): YamlFields {
  const others = sysctls(service, false);
  return {
    network_mode: networkOf(wrapping, service, sidecar),
    ...Object.fromEntries(MOVED.filter((field) => field in service).map((key) => [key, REMOVE])),
    sysctls: service.sysctls && (others ? new Replace(others) : REMOVE),
    scale: service.scale && 1,
    deploy: service.deploy?.replicas && { replicas: 1 },
  };
}

function withoutSidecar(
  wrapping: Wrapping,
  service: ComposeService,
  member?: StackMember,
): YamlFields {
  const joined = service.network_mode?.match(/^service:(.+)/)?.[1];
  const sidecar = joined && sidecarAround(wrapping.members, joined);
  return sidecar
    ? { network_mode: `service:${sidecar}` }
    : ownNetworking(wrapping, service, member);
}

/** The service whose build makes this one's image. Services with the same build share one. */
export function builderOf({ model }: Wrapping, name: string): string | undefined {
  return builderFor(model, model.services[name] ?? {});
}

function builderFor(model: Model, own: ComposeService): string | undefined {
  const recipe = ({ build, platform }: ComposeService): string => JSON.stringify([build, platform]);
  const tagged = ([other, { build, image }]: [string, ComposeService]): boolean =>
    Boolean(build) && (image ?? `${model.name}-${other}`) === own.image;
  const services = Object.entries(model.services);
  const source = own.build ? own : services.find(tagged)?.[1];
  return source && services.find(([, other]) => recipe(other) === recipe(source))?.[0];
}

/** The image that a service runs in the private stack. Building must move none of the user's tags. */
export function imageOf(wrapping: Wrapping, name: string): string | undefined {
  const builder = builderOf(wrapping, name);
  return builder ? `${wrapping.imagePrefix}:${builder}` : wrapping.model.services[name]?.image;
}

function imageChanges(wrapping: Wrapping, name: string, service: ComposeService): YamlFields {
  const image = imageOf(wrapping, name);
  if (image === service.image) {
    return { pull_policy: service.pull_policy === 'always' ? 'missing' : undefined };
  }
  // `docker compose up` builds for one platform, where `build` would make them all.
  const platforms = (service.build?.platforms?.length ?? 0) > 1 ? REMOVE : undefined;
  const build = service.build && { tags: REMOVE, platforms, labels: wrapping.imageLabels };
  return { image, build, pull_policy: 'never' };
}

function dependencies(wrapping: Wrapping, service: ComposeService, sidecar?: string): YamlFields {
  const all: YamlFields = { ...service.depends_on };
  for (const { name, service: declared } of wrapping.members) {
    all[name] = service.depends_on?.[declared];
  }
  for (const copier of copiersFor(wrapping, service)) {
    all[copier] = { condition: 'service_completed_successfully' };
  }
  if (sidecar) {
    all[sidecar] = { condition: wrapping.standalone ? 'service_healthy' : 'service_started' };
  }
  return all;
}

export const VALUE_PREFIX = 'HECKLER_VALUE_';

/** Fields that may hold a secret once Compose has resolved them. */
const SENSITIVE = [
  ...['environment', 'command', 'entrypoint', 'healthcheck', 'labels', 'annotations', 'logging'],
  ...['post_start', 'pre_stop'],
];
/** Strings inside those that Compose validates, so that they cannot be left empty. */
const STRUCTURAL = /^(CMD|CMD-SHELL|NONE|(\d+(\.\d+)?(h|m|s|ms|us|µs|ns))+)$/;

/** Adds each string inside `data` to `variables`, so that the file only names it. */
function hidden(data: unknown, variables: Record<string, string>): unknown {
  return mapStrings(data, (text) => {
    if (STRUCTURAL.test(text)) return text;
    const name = `${VALUE_PREFIX}${Object.keys(variables).length + 1}`;
    variables[name] = text;
    return new Variable(name);
  });
}

/** Points the `pre_start` hooks that name an image of the app at its private build. */
export function hookChanges(
  wrapping: Wrapping,
  { pre_start: hooks = [] }: ComposeService,
  variables: Record<string, string>,
): YamlFields {
  const builders = hooks.map(({ image }) => image && builderFor(wrapping.model, { image }));
  if (!builders.some(Boolean)) return {};
  const changed = hooks.map((hook, index) => {
    const builder = builders[index];
    return builder ? { ...hook, image: imageOf(wrapping, builder) } : hook;
  });
  return { pre_start: new Replace(hidden(changed, variables)) };
}

/** A further replica, written out in full: `extends` cannot see a service as several files have merged it. */
export function replicaService(
  wrapping: Wrapping,
  member: StackMember,
  variables: Record<string, string>,
): YamlFields {
  const replica = mapValues(member.definition, (value, field) =>
    SENSITIVE.includes(field) ? hidden(value, variables) : value,
  );
  for (const [field, change] of Object.entries(serviceChanges(wrapping, member.service, member))) {
    if (change instanceof Replace) replica[field] = change.value ?? undefined;
    else if (typeof change === 'object') replica[field] = { ...(replica[field] ?? {}), ...change };
    else replica[field] = change ?? replica[field];
  }
  // A `pre_start` hook runs once for a service, before any of its replicas starts.
  const afterHooks = member.definition.pre_start && {
    pre_start: undefined,
    depends_on: {
      ...(replica.depends_on ?? {}),
      [member.service]: { condition: 'service_started' },
    },
  };
  return { ...replica, ...afterHooks, build: undefined, develop: undefined };
}
