// Containers of Heckler's own that work on the stack's files as root, whoever owns those.
import type { Container, ContainerCreateOptions, MountSettings } from 'dockerode';
import { PROJECT_LABEL, removeContainer, wholeOutput } from '../../engine/containers';
import type { PrivateCopy } from '../private-copy';

export const volumeAt = (Target: string, Source: string): MountSettings =>
  ({ Type: 'volume', Source, Target, VolumeOptions: { NoCopy: true } }) as MountSettings;

export const bindAt = (Target: string, Source: string, ReadOnly = true): MountSettings => ({
  Type: 'bind',
  Source,
  Target,
  ReadOnly,
});

/** With these, a container or a volume is removed with its stack. */
export const labelsOf = ({ wrapping }: PrivateCopy): Record<string, string> => ({
  ...wrapping.labels,
  [PROJECT_LABEL]: wrapping.project,
});

export function createHelper(
  copy: PrivateCopy,
  command: string[],
  mounts: MountSettings[],
  { HostConfig, ...options }: ContainerCreateOptions = {},
): Promise<Container> {
  return copy.engine.ask((client) =>
    client.createContainer({
      Image: copy.wrapping.sidecarImage,
      Entrypoint: command,
      Labels: labelsOf(copy),
      ...options,
      HostConfig: {
        NetworkMode: 'none',
        Mounts: mounts,
        // SELinux lets no confined container read a folder of the host's.
        SecurityOpt: ['label=disable'],
        LogConfig: { Type: 'json-file', Config: {} },
        ...HostConfig,
      },
    }),
  );
}

/** Runs a shell script to its end, in a container of its own. */
export async function runHelper(
  copy: PrivateCopy,
  script: string,
  mounts: MountSettings[],
  abortSignal: AbortSignal,
): Promise<{ ok: boolean; output: string }> {
  const { engine } = copy;
  const container = await createHelper(copy, ['sh', '-c', script], mounts);
  try {
    await engine.ask(() => container.start());
    const log = await engine.follow(() =>
      container.logs({ stdout: true, stderr: true, follow: true, abortSignal }),
    );
    const output = await wholeOutput(log, false);
    const { StatusCode } = await engine.ask<{ StatusCode: number }>(() => container.wait());
    return { ok: StatusCode === 0, output };
  } finally {
    await removeContainer(engine, container.id);
  }
}
