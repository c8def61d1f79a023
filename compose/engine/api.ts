import { Agent } from 'node:http';
import type { Readable } from 'node:stream';
import type Dockerode from 'dockerode';
import { HecklerError, messageOf } from '../../wire/errors';
import { docker } from './docker';

const ANSWER_LIMIT_MS = 60_000;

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
    'Start Docker, and check that `docker info` works for this user.',
    detail.trim(),
  );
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
    const [context, { default: Client }] = await Promise.all([
      docker(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']),
      // It brings gRPC and SSH with it, which commands that need no engine should not wait for.
      import('dockerode'),
    ]);
    if (!context.ok) throw noEngine(context.stderr);
    const options = {
      ...endpointOf(context.stdout.trim()),
      protocol: 'http' as const,
      // Keeps no connection open, which an engine that restarts would break.
      agent: new Agent(),
    };
    const engine = new Engine(
      new Client({ ...options, timeout: ANSWER_LIMIT_MS }),
      new Client({ ...options, timeout: undefined }),
    );
    await engine.ask((client) => client.ping());
    return engine;
  }

  ask<T>(request: (client: Dockerode) => Promise<T>): Promise<T> {
    return request(this.client).catch(explain);
  }

  /** Resolves with the answer's stream, once its head has come. */
  async follow(request: (client: Dockerode) => Promise<NodeJS.ReadableStream>): Promise<Readable> {
    return (await request(this.streamingClient).catch(explain)) as Readable;
  }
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
