// Each version of Heckler builds its own sidecar's image. Every installation notes which one it
// uses, so that the others' can be told from those that nobody needs any more.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { homedir, hostname } from 'node:os';
import { join } from 'node:path';
import { type Engine, unlessRefused } from '../engine/api';
import { packageRoot } from '../../host/package-root';

const notesFolder = (): string =>
  join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'heckler', 'installations');

/** Marks an image as one that these notes account for. Another user's is never removed. */
export const notesLabel = (): string => `heckler.notes=${hostname()}:${notesFolder()}`;

/** A home that cannot be written to only means that nothing is pruned. */
export async function noteImageInUse(tag: string): Promise<void> {
  const name = createHash('sha256').update(packageRoot()).digest('hex').slice(0, 16);
  await mkdir(notesFolder(), { recursive: true })
    .then(() => writeFile(join(notesFolder(), name), `${tag} ${packageRoot()}`))
    .catch(() => {});
}

/** The engine refuses to remove an image that a container uses. */
export async function pruneSidecarImages(engine: Engine, ownTag: string): Promise<void> {
  const filters = { label: [notesLabel()] };
  const images = await engine.ask((client) => client.listImages({ filters }));
  const inUse = await tagsInUse().catch((): string[] => []);
  if (!inUse.includes(ownTag)) return;
  for (const tag of images.flatMap(({ RepoTags }) => RepoTags ?? [])) {
    // Podman puts `localhost/` before a name.
    const name = /(?<=^|\/)heckler-sidecar:.*/.exec(tag)?.[0];
    if (!name || inUse.includes(name)) continue;
    await engine.ask((client) => client.getImage(tag).remove()).catch(unlessRefused);
  }
}

async function tagsInUse(): Promise<string[]> {
  const tags = [];
  for (const name of await readdir(notesFolder())) {
    const file = join(notesFolder(), name);
    const [tag = '', installation] = (await readFile(file, 'utf8')).split(/ (.*)/s);
    if (installation === undefined || existsSync(installation)) tags.push(tag);
    else await rm(file, { force: true });
  }
  return tags;
}
