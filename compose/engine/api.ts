import { request, type IncomingMessage, type RequestOptions } from 'node:http';
import { text } from 'node:stream/consumers';
import { HecklerError, messageOf } from '../../wire/errors';
import { docker } from './docker';

const ANSWER_LIMIT_MS = 60_000;

/** The engine answered, and said no. */
export class Refusal extends HecklerError {
  constructor(
    readonly status: number,
    reason: string,
  ) {
    super('engine-refused', `Docker refused a request: ${reason}`, 'Run `heckler doctor`.');
  }
}

/** For `catch`, where a thing may be gone, in use or already as we want it. */
export function unlessRefused(error: unknown): undefined {
  if (error instanceof Refusal) return undefined;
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
  private constructor(private readonly endpoint: RequestOptions) {}

  /** The engine that `docker` would use. */
  static async connect(): Promise<Engine> {
    const context = await docker(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
    if (!context.ok) throw noEngine(context.stderr);
    const engine = new Engine(endpointOf(context.stdout.trim()));
    await engine.call('GET', '/version');
    return engine;
  }

  async call<T>(method: string, path: string, body?: object): Promise<T> {
    const answer = await text(
      await this.open(method, path, AbortSignal.timeout(ANSWER_LIMIT_MS), body),
    );
    return (answer ? JSON.parse(answer) : undefined) as T;
  }

  /** Resolves with the answer's stream, once its head has come. */
  async open(
    method: string,
    path: string,
    signal: AbortSignal,
    body?: object,
  ): Promise<IncomingMessage> {
    const headers = { 'content-type': 'application/json' };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      request({ ...this.endpoint, method, path, signal, headers, agent: false }, resolve)
        .on('error', (error) => reject(noEngine(messageOf(error))))
        .end(body && JSON.stringify(body)),
    );
    const status = response.statusCode ?? 500;
    if (status < 400) return response;
    const reason = await text(response);
    throw new Refusal(status, reason.startsWith('{') ? messageOf(JSON.parse(reason)) : reason);
  }
}

function endpointOf(host: string): RequestOptions {
  if (host.startsWith('unix://')) return { socketPath: host.slice('unix://'.length) };
  const local = /^tcp:\/\/(localhost|127\.[\d.]+):(\d+)/.exec(host);
  if (local && !process.env.DOCKER_TLS_VERIFY) return { host: local[1], port: local[2] };
  throw new HecklerError(
    'remote-engine',
    `The Docker engine at ${host} is not on a local socket, so its loopback is out of reach.`,
    "Run Heckler on the engine's machine, or in a container with the engine's socket mounted.",
  );
}

export function filtered(path: string, filters: Record<string, string[]>): string {
  return `${path}?filters=${encodeURIComponent(JSON.stringify(filters))}`;
}
