import { posix } from 'node:path';
import { rootCertificates } from 'node:tls';
import type { ImageInspectInfo } from 'dockerode';
import { besides, type Bundle, bundleAt, bundleOf, mayBeBundle } from '../../../trust/bundle';
import { pathsIn } from '../../../trust/mentions';
import type { ComposeService, Model } from '../../project/model';
import type { PrivateCopy } from '../private-copy';
import {
  HASHED_FOLDER,
  imageFiles,
  REBUILDS_SYSTEM_BUNDLE,
  SYSTEM_BUNDLES,
  SYSTEM_SOURCES,
} from './image-files';
import {
  coverOver,
  coversOf,
  isWithin,
  mountedCandidates,
  mountedText,
  sourceOf,
} from './mounted-files';

/** Where a service finds the copies that only a variable leads to. */
const OWN_FOLDER = '/heckler-trust';

const SCRIPT = /\.sh$|entrypoint|^\.?\//;

/** A bundle whose extended copy a service gets. */
export interface TrustedFile {
  bundle: Bundle;
  /** Its path in the container. */
  target: string;
  /** The variable that must name it. Without one, it covers the file that the client reads anyway. */
  variable?: string;
  /** Services that mount one file from the host share its copy too, and so see each other's changes. */
  fromHost?: boolean;
  writable?: boolean;
  /** A folder that holds the same authorities one by one, and so gets the added ones too. */
  hashedFolder?: string;
}

/**
 * Covers each bundle where it lies, so that every client goes on reading the file that it would have.
 * Variables such as REQUESTS_CA_BUNDLE would override what the app's own code chooses.
 */
export async function trustedFilesOf(
  copy: PrivateCopy,
  name: string,
  image: ImageInspectInfo,
): Promise<TrustedFile[]> {
  const { model } = copy.wrapping;
  const service = model.services[name] ?? {};
  const { env, words, folder } = launchOf(service, image);
  const settings = [...words, ...Object.values(env)];
  const covers = coversOf(model, service);
  const mentions = settings.flatMap(pathsIn).filter(mayBeBundle);
  const named = [...new Set(mentions.map((path) => posix.resolve(folder, path)))];
  const scripts = words.flatMap(pathsIn).filter((word) => SCRIPT.test(word));
  const inImage = await imageFiles(copy, name, {
    image,
    scripts,
    named: named.filter((path) => !coverOver(covers, path)),
    settings,
  });

  const found = new Map<string, Bundle>();
  for (const path of [...Object.keys(inImage.bundles), ...named, ...mountedCandidates(covers)]) {
    const source = sourceOf(covers, path);
    const content = coverOver(covers, path) ? undefined : inImage.bundles[path];
    if (source && isGenerated(model, source)) continue;
    const bundle = source
      ? bundleAt(source, settings)
      : bundleOf(Buffer.from(content ?? '', 'base64'), settings);
    if (bundle) found.set(path, bundle);
  }

  const files: (TrustedFile | null)[] = [
    forNode(env.NODE_EXTRA_CA_CERTS && posix.resolve(folder, env.NODE_EXTRA_CA_CERTS), found),
  ];
  const rebuilds =
    inImage.rebuilds ||
    [
      words.join(' '),
      ...scripts.map((path) => mountedText(covers, posix.resolve(folder, path))),
    ].some((text) => new RegExp(REBUILDS_SYSTEM_BUNDLE).test(text)) ||
    covers.some(({ target }) => isSystemSource(target));
  const added = [...found].filter(([path]) => isSystemSource(path));
  for (const [target, bundle] of found) {
    if (isSystemSource(target)) continue;
    const cover = coverOver(covers, target);
    const writable = cover?.writable ?? !service.read_only;
    const isHashed = !cover && target === SYSTEM_BUNDLES[0];
    const hashedFolder = isHashed ? HASHED_FOLDER : undefined;
    if (!rebuilds || !SYSTEM_BUNDLES.includes(target))
      files.push({ bundle, target, fromHost: cover !== undefined, writable, hashedFolder });
    else if (!env.SSL_CERT_FILE)
      files.push(
        forRebuiltSystem(
          bundle,
          added.map(([, it]) => it),
        ),
      );
  }
  return files.filter((file) => file !== null);
}

function launchOf(
  service: ComposeService,
  { Config }: ImageInspectInfo,
): { env: Record<string, string>; words: string[]; folder: string } {
  const inImage = (Config.Env ?? []).map((entry) => entry.split(/=(.*)/s));
  const given = Object.entries(service.environment ?? {}).filter(([, value]) => value !== null);
  return {
    env: Object.fromEntries([...inImage, ...given]) as Record<string, string>,
    words: [
      service.entrypoint ?? Config.Entrypoint ?? [],
      service.command ?? Config.Cmd ?? [],
    ].flat(),
    folder: service.working_dir ?? (Config.WorkingDir || '/'),
  };
}

const isSystemSource = (path: string): boolean =>
  SYSTEM_SOURCES.some((folder) => isWithin(path, folder));

/** A job that others wait for, and that can write the file, may be what makes it anew at each start. */
function isGenerated(model: Model, source: string): boolean {
  const jobs = Object.values(model.services)
    .flatMap(({ depends_on: needs = {} }) => Object.entries(needs))
    .filter(([, { condition }]) => condition === 'service_completed_successfully');
  return jobs
    .flatMap(([job]) => coversOf(model, model.services[job] ?? {}))
    .some((cover) => cover.writable && cover.source && isWithin(source, cover.source));
}

let nodeRoots: Bundle | null | undefined;

/** Node has its roots built in. An extra file that cannot be read here is left as it is. */
function forNode(extraPath: string | undefined, found: Map<string, Bundle>): TrustedFile | null {
  nodeRoots ??= bundleOf(Buffer.from(rootCertificates.join('\n')));
  const extra = extraPath ? found.get(extraPath) : null;
  if (!nodeRoots || extra === undefined) return null;
  const target = `${OWN_FOLDER}/node.pem`;
  return { bundle: besides(nodeRoots, extra), target, variable: 'NODE_EXTRA_CA_CERTS' };
}

/** A file that is mounted over cannot be replaced, so here a variable leads past it. */
function forRebuiltSystem(system: Bundle, added: Bundle[]): TrustedFile | null {
  const bundle = bundleOf(Buffer.concat([system, ...added].map((it) => it.extendedBy([]))));
  return bundle && { bundle, target: `${OWN_FOLDER}/system.pem`, variable: 'SSL_CERT_FILE' };
}
