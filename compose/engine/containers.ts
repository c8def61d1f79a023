import { Readable } from 'node:stream';
import type Dockerode from 'dockerode';
import { unlessRefused, type Engine } from './api';

export const PROJECT_LABEL = 'com.docker.compose.project';
export const SERVICE_LABEL = 'com.docker.compose.service';

export type Container = Dockerode.ContainerInspectInfo;

export const serviceOf = (container: Container): string =>
  container.Config.Labels[SERVICE_LABEL] ?? '';

/** As `80/tcp`. Its image's count too. */
export const exposedPorts = ({ Config }: Container): string[] =>
  Object.keys(Config.ExposedPorts ?? {});

export const isRunning = (container?: Container): boolean => container?.State.Status === 'running';

/** A one-shot service that has done its work. */
export const isFinished = ({ State }: Container): boolean =>
  State.Status === 'exited' && State.ExitCode === 0;

export function inspect(engine: Engine, id: string): Promise<Container | undefined> {
  return engine.ask((client) => client.getContainer(id).inspect()).catch(unlessRefused);
}

/** Not that of a `docker compose run` or of a `pre_start` hook, which bear the service's name too. */
export const isServiceContainer = (labels: Record<string, string | undefined>): boolean =>
  labels['com.docker.compose.oneoff'] === 'False' &&
  'com.docker.compose.container-number' in labels;

export async function containersOf(engine: Engine, project: string): Promise<Container[]> {
  const filters = { label: [`${PROJECT_LABEL}=${project}`] };
  const all = await engine.ask((client) => client.listContainers({ all: true, filters }));
  const listed = all.filter(({ Labels }) => isServiceContainer(Labels));
  const containers = await Promise.all(listed.map(({ Id }) => inspect(engine, Id)));
  return containers.filter((container) => container !== undefined);
}

/** Kills at once, and takes the container's anonymous volumes with it. */
export async function removeContainer(engine: Engine, id: string): Promise<void> {
  await engine
    .ask((client) => client.getContainer(id).remove({ force: true, v: true }))
    .catch(unlessRefused);
}

/** Acts at once, with no grace. The container may be gone, or already as it should be. */
export async function control(
  engine: Engine,
  id: string,
  action: 'start' | 'stop' | 'restart' | 'unpause' | 'kill',
): Promise<void> {
  const request = (client: Dockerode): Promise<unknown> => {
    const container = client.getContainer(id);
    return action === 'stop' || action === 'restart'
      ? container[action]({ t: 0 })
      : container[action]();
  };
  await engine.ask(request).catch(unlessRefused);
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

export async function wholeOutput(stream: Readable, tty: boolean): Promise<string> {
  let text = '';
  for await (const piece of outputOf(stream, tty)) text += piece;
  return text.trimEnd();
}

export async function lastLog(engine: Engine, { Id, Config }: Container): Promise<string> {
  const log: unknown = await engine
    .ask((client) => client.getContainer(Id).logs({ stdout: true, stderr: true, tail: 20 }))
    .catch(unlessRefused);
  // dockerode parses a terminal's log if that happens to be JSON.
  if (!Buffer.isBuffer(log)) return JSON.stringify(log) ?? '';
  return wholeOutput(Readable.from(log, { objectMode: false }), Config.Tty);
}

/** One word of a shell script. */
export const quoted = (word: string): string => `'${word.replaceAll("'", `'\\''`)}'`;

/** What a shell script prints inside a container; nothing if the container is not running. */
export async function shell(
  engine: Engine,
  id: string,
  script: string,
  signal: AbortSignal,
): Promise<string> {
  try {
    const command = { Cmd: ['sh', '-c', script], AttachStdout: true };
    const output = await engine.follow(async (client) => {
      const exec = await client.getContainer(id).exec({ ...command, abortSignal: signal });
      return exec.start({ abortSignal: signal });
    });
    return await wholeOutput(output, false);
  } catch (error) {
    return signal.aborted ? '' : (unlessRefused(error) ?? '');
  }
}
