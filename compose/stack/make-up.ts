// What each service is made of, told in the same way in every checkout of the project.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, resolve } from 'node:path';
import type { ServiceMakeUp } from '../../wire/stack';
import { imageOf } from '../override/service';
import { type ComposeService, type Model, mapStrings } from '../project/model';
import { mountedPaths } from '../project/private-mounts';
import { inspectImage } from './images';
import type { PrivateCopy } from './private-copy';

export async function makeUpOf(
  { engine, wrapping }: PrivateCopy,
  names: string[],
  root: string,
): Promise<Record<string, ServiceMakeUp>> {
  const { model, mounts } = wrapping;
  const definitionOf = (name: string): ComposeService => model.services[name] ?? {};
  const images = await Promise.all(
    names.map((name) => inspectImage(engine, imageOf(wrapping, name))),
  );
  const described = names.map((name, index) => {
    const { RootFS, Config } = images[index] ?? {};
    const { Env, Cmd, Entrypoint, User, WorkingDir } = Config ?? {};
    return [definitionOf(name), RootFS, Env, Cmd, Entrypoint, User, WorkingDir];
  });
  // Compose names networks and volumes after the project's folder.
  const declared = [model.networks, model.volumes, model.configs, model.secrets].map((all = {}) =>
    Object.entries(all).map(([key, item]) => [
      key,
      'external' in item ? item : { ...item, name: '' },
    ]),
  );
  return Object.fromEntries(
    names.map((name) => {
      const group = names.filter((other) => other === name || areJoined(model, name, other));
      const facts = [declared, group.map((member) => described[names.indexOf(member)])];
      const portable = mapStrings(facts, (text) => text.replaceAll(root, '.'));
      const makeUp = {
        digest: createHash('sha256').update(JSON.stringify(portable)).digest('hex'),
        runsFrom: group.flatMap((member) => mountedPaths(model, mounts, definitionOf(member))),
        builtFrom: sourcesOf(definitionOf(name)),
      };
      return [name, makeUp];
    }),
  );
}

/** Services that share a volume can reach each other where no sidecar sees it. */
function areJoined(model: Model, one: string, other: string): boolean {
  const writable = (name: string): string[] =>
    (model.services[name]?.volumes ?? []).flatMap((it) => (it.read_only ? [] : (it.source ?? [])));
  const mounted = (name: string): (string | undefined)[] =>
    (model.services[name]?.volumes ?? []).map(({ source }) => source);
  const reaches = (from: string, to: string): boolean =>
    writable(from).some((source) => mounted(to).includes(source)) ||
    (model.services[from]?.volumes_from ?? []).some((it) => it.split(':').includes(to));
  return reaches(one, other) || reaches(other, one);
}

/** Its build context and, since that is often the whole project, what its Dockerfile copies. */
function sourcesOf({ build }: ComposeService): string[] {
  const { context = '', dockerfile = 'Dockerfile' } = build ?? {};
  if (!isAbsolute(context)) return [];
  const file = resolve(context, dockerfile);
  const recipe = existsSync(file) ? readFileSync(file, 'utf8') : '';
  const copied = [...recipe.matchAll(/^\s*COPY\s+(?!.*--from)(.*)\s\S+\s*$/gim)]
    .flatMap(([, sources = '']) => sources.split(/\s+/))
    .map((source) => resolve(context, source));
  return [context, dirname(file), ...copied].filter((path) => existsSync(path));
}
