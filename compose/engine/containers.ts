import type { Readable } from 'node:stream';
import { filtered, unlessRefused, type Engine } from './api';

export const PROJECT_LABEL = 'com.docker.compose.project';
export const SERVICE_LABEL = 'com.docker.compose.service';

/** The parts of `docker inspect` that Heckler reads. */
export interface Container {
  Id: string;
  Image: string;
  State: {
    Status: 'created' | 'running' | 'paused' | 'restarting' | 'removing' | 'exited' | 'dead';
    ExitCode: number;
    StartedAt: string;
    Health?: { Status: string; Log: { Output: string }[] | null };
  };
  Config: {
    Labels: Record<string, string>;
    Env: string[];
    Tty: boolean;
    ExposedPorts?: Record<string, object>;
  };
  HostConfig: { NetworkMode: string };
  NetworkSettings: {
    Ports: Record<string, { HostIp: string; HostPort: string }[] | null> | null;
    Networks: Record<string, { IPAddress: string; GlobalIPv6Address: string }>;
  };
}

export const serviceOf = (container: Container): string =>
  container.Config.Labels[SERVICE_LABEL] ?? '';

export const isRunning = (container?: Container): boolean => container?.State.Status === 'running';

/** A one-shot service that has done its work. */
export const isFinished = ({ State }: Container): boolean =>
  State.Status === 'exited' && State.ExitCode === 0;

export function inspect(engine: Engine, id: string): Promise<Container | undefined> {
  return engine.call<Container>('GET', `/containers/${id}/json`).catch(unlessRefused);
}

/** The labels of a project's containers, less those of `docker compose run`. */
export const ofProject = (project: string): string[] => [
  `${PROJECT_LABEL}=${project}`,
  'com.docker.compose.oneoff=False',
];

export async function containersOf(engine: Engine, project: string): Promise<Container[]> {
  const path = `${filtered('/containers/json', { label: ofProject(project) })}&all=1`;
  const listed = await engine.call<{ Id: string }[]>('GET', path);
  const containers = await Promise.all(listed.map(({ Id }) => inspect(engine, Id)));
  return containers.filter((container) => container !== undefined);
}

/** Kills at once, and takes the container's anonymous volumes with it. */
export async function removeContainer(engine: Engine, id: string): Promise<void> {
  await engine.call('DELETE', `/containers/${id}?force=1&v=1`).catch(unlessRefused);
}

/** The text of a log or of a command. Without a terminal, each piece has an 8-byte header. */
export async function* outputOf(stream: Readable, tty: boolean): AsyncGenerator<string> {
  if (tty) return yield* stream.setEncoding('utf8');
  let rest = Buffer.alloc(0);
  for await (const chunk of stream) {
    rest = Buffer.concat([rest, chunk as Buffer]);
    while (rest.length >= 8 && rest.length >= 8 + rest.readUInt32BE(4)) {
      const end = 8 + rest.readUInt32BE(4);
      yield rest.toString('utf8', 8, end);
      rest = rest.subarray(end);
    }
  }
}

async function wholeOutput(stream: Readable, tty: boolean): Promise<string> {
  let text = '';
  for await (const piece of outputOf(stream, tty)) text += piece;
  return text.trimEnd();
}

export async function lastLog(engine: Engine, { Id, Config }: Container): Promise<string> {
  const path = `/containers/${Id}/logs?stdout=1&stderr=1&tail=20`;
  const stream = await engine.open('GET', path, AbortSignal.timeout(10_000)).catch(unlessRefused);
  return stream ? wholeOutput(stream, Config.Tty) : '';
}

/** What a shell script prints inside a container; nothing if the container is not running. */
export async function shell(
  engine: Engine,
  id: string,
  script: string,
  signal: AbortSignal,
): Promise<string> {
  try {
    const command = { Cmd: ['sh', '-c', script], AttachStdout: true };
    const { Id } = await engine.call<{ Id: string }>('POST', `/containers/${id}/exec`, command);
    return await wholeOutput(await engine.open('POST', `/exec/${Id}/start`, signal, {}), false);
  } catch (error) {
    return signal.aborted ? '' : (unlessRefused(error) ?? '');
  }
}
