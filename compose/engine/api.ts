import { Agent } from 'node:http';
import type { Readable } from 'node:stream';
import { inspect } from 'node:util';
import type Dockerode from 'dockerode';
import { HecklerError, messageOf } from '../../wire/errors';
import { docker } from './docker';

const ANSWER_LIMIT_MS = 60_000;

/** Keeps no connection open, which an engine that restarts would break. */
class EngineAgent extends Agent {
  /** dockerode inspects every request to any depth, even with its log off. That would walk all our sockets. */
  [inspect.custom](): string {
    return 'EngineAgent';
  }
}

/** The engine answered, and said no. */
class EngineRefusal extends HecklerError {
  constructor(reason: string) {
    super('engine-refused', `Docker refused a request: ${reason}`, 'Run `heckler doctor`.');
  }
}

/** For `catch`, where a thing may be gone, in use or already as we want it. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof EngineRefusal) return undefined;
  throw error;
}

function noEngine(detail: string): HecklerError {
  return new HecklerError(
    'no-engine',
    'No Docker engine answers.',
    'Start Docker, and check that `docker info` works for this user. Podman needs its socket: `systemctl --user start podman.socket`.',
    detail.trim(),
  );
}

/** What differs between the engines that speak this API. */
export interface EngineTraits {
  /** Its own, as `linux/arm64`, whatever DOCKER_DEFAULT_PLATFORM asks for. */
  platform: string;
  /** Its networks lie in a namespace of their own, from which the host cannot be reached. */
  isRootless: boolean;
  isPodman: boolean;
  /** It runs in a virtual machine, whose bind mounts let every user of a container write. */
  isVirtual: boolean;
}

/**
 * The Docker Engine API. Compose creates and starts things; watching and removing them goes through
 * here, which takes milliseconds and leaves no process behind.
 */
export class Engine {
  private constructor(
    private readonly client: Dockerode,
    /** Has no time limit, since a log may be silent for long. */
    private readonly streamingClient: Dockerode,
  ) {}

  /** The engine that `docker` would use. dockerode itself knows nothing of Docker's contexts. */
  static async connect(): Promise<Engine> {
    const [host, { default: Client }] = await Promise.all([
      engineHost(),
      // It brings gRPC and SSH with it, which commands that need no engine should not wait for.
      import('dockerode'),
    ]);
    const options = {
      ...endpointOf(host),
      protocol: 'http' as const,
      agent: new EngineAgent(),
    };
    const engine = new Engine(
      new Client({ ...options, timeout: ANSWER_LIMIT_MS }),
      new Client({ ...options, timeout: undefined }),
    );
    await engine.ask((client) => client.ping());
    return engine;
  }

  async traits(): Promise<EngineTraits> {
    const [{ Os, Arch, Components }, info] = await Promise.all([
      this.ask((client) => client.version()),
      this.ask<{ SecurityOptions?: string[]; OperatingSystem?: string }>((client) => client.info()),
    ]);
    const isRootless = info.SecurityOptions?.includes('name=rootless') ?? false;
    const isPodman = Components?.some(({ Name }) => Name.startsWith('Podman')) ?? false;
    const isVirtual =
      process.platform !== 'linux' ||
      (info.OperatingSystem === 'Docker Desktop' && !process.env.WSL_DISTRO_NAME);
    return { platform: `${Os}/${Arch}`, isRootless, isPodman, isVirtual };
  }

  ask<T>(request: (client: Dockerode) => Promise<T>): Promise<T> {
    return request(this.client).catch(explain);
  }

  /** Resolves with the answer's stream, once its head has come. */
  async follow(request: (client: Dockerode) => Promise<NodeJS.ReadableStream>): Promise<Readable> {
    return (await request(this.streamingClient).catch(explain)) as Readable;
  }
}

async function engineHost(): Promise<string> {
  const context = await docker(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
  const named = (context.ok && context.stdout.trim()) || process.env.DOCKER_HOST;
  if (named) return named;
  // Podman's `docker` has no contexts, but knows where its service would listen.
  const podman = await docker(['info', '--format', '{{.Host.RemoteSocket.Path}}']);
  if (!podman.ok) throw noEngine(context.stderr);
  return podman.stdout.trim().replace(/^\//, 'unix:///');
}

function explain(error: Error & { statusCode?: number; json?: { message?: string } }): never {
  if (error.statusCode === undefined) throw noEngine(messageOf(error));
  throw new EngineRefusal(error.json?.message ?? error.message);
}

function endpointOf(host: string): Dockerode.DockerOptions {
  // dockerode would otherwise take a host from DOCKER_HOST, and prefer it to the socket.
  if (host.startsWith('unix://')) return { socketPath: host.slice('unix://'.length), host: '' };
  const local = /^tcp:\/\/(localhost|127\.[\d.]+):(\d+)/.exec(host);
  if (local && !process.env.DOCKER_TLS_VERIFY) return { host: local[1], port: local[2] };
  throw new HecklerError(
    'remote-engine',
    `The Docker engine at ${host} is not on a local socket, so its loopback is out of reach.`,
    "Run Heckler on the engine's machine, or in a container with the engine's socket mounted.",
  );
}
