import { createHash } from 'node:crypto';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HecklerError } from '../../wire/errors';
import { lastLines } from '../../wire/last-lines';
import { docker } from '../engine/docker';
import { buildContext } from './context';
import { noteImageInUse, notesLabel } from './prune';

type Context = ReturnType<typeof buildContext>;

/** Names the image after its content, so that an upgrade never runs a stale sidecar. */
export function sidecarImageTag(): string {
  return tagOf(buildContext());
}

/** Builds the sidecar's image unless the engine has it, and returns its tag. */
export async function ensureSidecarImage(
  progress: (line: string) => void,
  signal: AbortSignal,
): Promise<string> {
  const context = buildContext();
  const tag = tagOf(context);
  const exists = async (): Promise<boolean> =>
    (await docker(['image', 'inspect', '--format', '{{.Id}}', tag], { signal })).ok;
  await noteImageInUse(tag);
  if (await exists()) return tag;

  progress("Building the sidecar's image (once for each version of Heckler)");
  const folder = await mkdtemp(join(tmpdir(), 'heckler-image-'));
  try {
    for (const [path, content] of context) {
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    const flags = ['--force-rm', '--label', notesLabel(), '--tag', tag];
    // An emulator cannot pass on the socket options that the sidecar needs.
    const options = { signal, env: { DOCKER_DEFAULT_PLATFORM: '' } };
    let build = await docker(['build', ...flags, folder], options);
    // A builder outside the engine, as Podman gets, keeps its result. The classic one has no such flag.
    if (build.ok && !(await exists())) {
      build = await docker(['build', '--load', ...flags, folder], options);
    }
    signal.throwIfAborted();
    // When two runs build at once, the engine may refuse the tag to the slower one.
    if (await exists()) return tag;
    throw new HecklerError(
      'image-build-failed',
      "Docker could not build the sidecar's image.",
      'Check that the engine is running and can pull node:24-slim and reach a Debian mirror.',
      lastLines(build.stdout + build.stderr),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

function tagOf(context: Context): string {
  const hash = createHash('sha256');
  for (const [path, content] of context)
    hash.update(`${path}\0${content.length}\0`).update(content);
  return `heckler-sidecar:${hash.digest('hex').slice(0, 16)}`;
}
