// Finds the bundles inside an image: the system's, Java's, and those that SDKs bring with them.
import { createHash } from 'node:crypto';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { pipeline, type Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import type Dockerode from 'dockerode';
import { privateFolder } from '../../../host/private-folder';
import { BUNDLE_ENDINGS, bundleOf, LARGEST_BUNDLE, mayBeBundle } from '../../../trust/bundle';
import { unlessRefused } from '../../engine/api';
import { outputOf, PROJECT_LABEL, removeContainer } from '../../engine/containers';
import type { PrivateCopy } from '../private-copy';
import { isWithin } from './mounted-files';

/** OpenSSL looks an authority up here by a hash of its name. On Ubuntu 22.04 it reads no bundle. */
export const HASHED_FOLDER = '/etc/ssl/certs';

/** Where Debian and Alpine, then Fedora, keep the system's bundle. */
export const SYSTEM_BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
];

/** What `update-ca-certificates` and its like make the system's bundle from. */
export const SYSTEM_SOURCES = ['/usr/local/share/ca-certificates', '/etc/pki/ca-trust/source'];

/** Certificates in these belong to some library's own tests. */
const SAMPLE_FOLDERS = ['test', 'tests', 'testdata', 'fixtures', 'examples', 'doc'];

/** A command that rebuilds the system's bundle, or installs a package that does. */
export const REBUILDS_SYSTEM_BUNDLE = 'update-ca-|apt(-get)? .*install|apk .*add';

const MOST_FILES = 200;
const SKIPPED = ['/usr/share/ca-certificates', '/usr/include', ...SYSTEM_SOURCES];
const anyOf = (test: string, values: string[]): string =>
  `\\( ${values.map((value) => `${test} '${value}'`).join(' -o ')} \\)`;

/** Its arguments are the words of the service's command, of which some may be scripts. */
const SEARCH = `
  for word; do grep -qsE '${REBUILDS_SYSTEM_BUNDLE}' "$word" "$(command -v "$word")" && echo rebuilds; done
  hash find && hash head && hash base64 && hash tr && echo searched || exit
  find / -xdev ${anyOf('-path', SKIPPED)} -prune \\
    -o -path '/*/*/*/*' ${anyOf('-name', SAMPLE_FOLDERS)} -prune \\
    -o -type f ${anyOf(
      '-name',
      BUNDLE_ENDINGS.map((ending) => `*${ending}`),
    )} -size -${LARGEST_BUNDLE}c -print |
  head -n ${MOST_FILES} | while read -r path; do echo "file $(base64 <"$path" | tr -d '\\n') $path"; done`;

export interface ImageFiles {
  /** Base64, by path. Only bundles, so never a key. */
  bundles: Record<string, string>;
  /** The service's start-up script rewrites the system's bundle. */
  rebuilds: boolean;
}

export interface ImageSearch {
  image: Dockerode.ImageInspectInfo;
  /** The words of the service's command that may be scripts. */
  scripts: string[];
  /** The paths that its settings name. */
  named: string[];
  /** See `bundleOf`. */
  settings: string[];
}

/** Services and workers that run the same image share one search. */
const searches = new Map<string, Promise<ImageFiles>>();

/** Searches an image once, and remembers the result until the image changes. */
export async function imageFiles(
  copy: PrivateCopy,
  service: string,
  search: ImageSearch,
): Promise<ImageFiles> {
  const { image, scripts, named } = search;
  const key = createHash('sha256')
    .update(JSON.stringify([SEARCH, image.Id, scripts, named]))
    .digest('hex');
  const memo = privateFolder(copy.invocation.cwd, 'bundles', `${service}.json`);
  const known = await readFile(memo, 'utf8')
    .then((text) => JSON.parse(text) as ImageFiles & { key: string })
    .catch(() => undefined);
  if (known?.key === key) return known;

  const underWay =
    searches.get(key) ?? searchImage(copy, search).finally(() => searches.delete(key));
  searches.set(key, underWay);
  const found = await underWay;
  await mkdir(dirname(memo), { recursive: true });
  await writeFile(memo, JSON.stringify({ key, ...found }));
  return found;
}

async function searchImage(
  { engine, wrapping }: PrivateCopy,
  { image, scripts, named, settings }: ImageSearch,
): Promise<ImageFiles> {
  const container = await engine.ask((client) =>
    client.createContainer({
      Image: image.Id,
      User: '0',
      Entrypoint: ['/bin/sh', '-c', SEARCH, 'sh'],
      Cmd: scripts.length > 0 ? scripts : [''],
      Healthcheck: { Test: ['NONE'] },
      // Removed with the stack, should Heckler be killed meanwhile.
      Labels: { ...wrapping.labels, [PROJECT_LABEL]: wrapping.project },
      HostConfig: { NetworkMode: 'none', LogConfig: { Type: 'none', Config: {} } },
    }),
  );
  try {
    const output = await engine.follow(() => container.attach({ stream: true, stdout: true }));
    const started = await engine.ask(() => container.start()).then(() => true, unlessRefused);
    let text = '';
    if (started) for await (const piece of outputOf(output, false)) text += piece;
    output.destroy();

    const files = /^searched$/m.test(text)
      ? filesListedIn(text)
      : await filesInExport((await engine.follow(() => container.export())) as Readable);
    for (const path of named) {
      if (files.has(path)) continue;
      const archive = await engine
        .follow(() => container.getArchive({ path }))
        .catch(unlessRefused);
      if (archive) files.set(path, (await firstFileIn(archive)).toString('base64'));
    }
    const bundles = [...files].filter(([, it]) => bundleOf(Buffer.from(it, 'base64'), settings));
    return { bundles: Object.fromEntries(bundles), rebuilds: /^rebuilds$/m.test(text) };
  } finally {
    await removeContainer(engine, container.id);
  }
}

function filesListedIn(output: string): Map<string, string> {
  const lines = [...output.matchAll(/^file (\S+) (.+)$/gm)];
  return new Map(lines.map(([, content = '', path = '']) => [path, content]));
}

/** The same search for an image that has no shell or no tools. It is slower, as it reads every file. */
async function filesInExport(archive: Readable): Promise<Map<string, string>> {
  const { extract } = await import('tar-stream');
  const files = new Map<string, string>();
  for await (const entry of pipeline(archive, extract(), () => {})) {
    const { name, type, size = 0 } = entry.header;
    const path = `/${name}`;
    const isWanted = type === 'file' && size < LARGEST_BUNDLE && isWorthReading(path);
    if (isWanted && files.size < MOST_FILES)
      files.set(path, (await buffer(entry)).toString('base64'));
    else entry.resume();
  }
  return files;
}

function isWorthReading(path: string): boolean {
  const deepFolders = path.split('/').slice(4);
  return (
    mayBeBundle(path) &&
    !SKIPPED.some((folder) => isWithin(path, folder)) &&
    !deepFolders.some((folder) => SAMPLE_FOLDERS.includes(folder))
  );
}

async function firstFileIn(archive: Readable): Promise<Buffer> {
  const { extract } = await import('tar-stream');
  try {
    for await (const entry of archive.pipe(extract())) return await buffer(entry);
    return Buffer.of();
  } finally {
    archive.destroy();
  }
}
