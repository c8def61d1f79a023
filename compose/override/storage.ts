import { join } from 'node:path';
import { mapValues, type Mount, type ComposeService } from '../project/model';
import { hostPath, type DataCopy } from '../project/storage';
import type { Wrapping } from './wrapping';
import type { YamlFields } from './yaml';

export function privateVolumes({ model, copies, project, labels }: Wrapping): YamlFields {
  const own = (key: string): YamlFields => ({ name: `${project}_${key}`, labels });
  const inVolumes = copies.filter(({ kind }) => kind !== 'file');
  return {
    ...mapValues(model.volumes, ({ external }, key) => (external ? undefined : own(key))),
    ...Object.fromEntries(inVolumes.map(({ name }) => [name, own(name)])),
  };
}

function copyFor({ model, copies }: Wrapping, mount: Mount): DataCopy | undefined {
  return copies.find(({ source }) => source === hostPath(model, mount));
}

export function copiesFor(wrapping: Wrapping, service: ComposeService): DataCopy[] {
  return (service.volumes ?? []).flatMap((mount) => copyFor(wrapping, mount) ?? []);
}

/** The services that fill a service's private volumes, and must end before it starts. */
export function copiersFor(wrapping: Wrapping, service: ComposeService): string[] {
  return copiesFor(wrapping, service)
    .filter(({ kind }) => kind === 'folder')
    .map(({ name }) => name);
}

export function privateMounts(wrapping: Wrapping, service: ComposeService): Mount[] {
  return (service.volumes ?? []).map((mount) => {
    const copy = copyFor(wrapping, mount);
    if (!copy) return mount;
    const { target, read_only } = mount;
    return copy.kind === 'file'
      ? { type: 'bind', source: join(wrapping.folder, copy.name), target, read_only }
      : { type: 'volume', source: copy.name, target, read_only, volume: { nocopy: true } };
  });
}

/** Copies inside a container, since the files often belong to the datastore's user. */
export function copierService(wrapping: Wrapping, { name, source }: DataCopy): YamlFields {
  return {
    image: wrapping.sidecarImage,
    platform: wrapping.engine?.platform,
    pull_policy: 'never',
    labels: wrapping.labels,
    network_mode: 'none',
    // Every `docker compose up` runs it again, perhaps under a running datastore.
    entrypoint: ['sh', '-c', '[ -n "$(ls -A /to)" ] || cp -a /from/. /to/'],
    healthcheck: { disable: true },
    volumes: [
      { type: 'bind', source, target: '/from', read_only: true },
      { type: 'volume', source: name, target: '/to' },
    ],
  };
}
