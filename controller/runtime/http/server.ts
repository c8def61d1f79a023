import { randomBytes, timingSafeEqual } from 'node:crypto';
import type { AddressInfo } from 'node:net';
import Fastify, { type FastifyRequest } from 'fastify';
import { z } from 'zod';
import { codeOf, HecklerError, messageOf } from '../../../wire/errors';
import { describeApi } from './openapi';
import type { ApiRoute } from './route';

const BODY_LIMIT = 16 * 1024 * 1024;

export interface ApiServer {
  /** Without a final slash. */
  url: string;
  port: number;
  /** Needed, as a bearer token, by every route that is not `open`. */
  token: string;
  close(): Promise<void>;
}

export interface Listen {
  listenOn?: string;
  /** The name by which clients reach the server, where that is not loopback. */
  host?: string;
  port?: number;
}

/** Serves routes and their OpenAPI description, on loopback unless told otherwise. */
export async function serve(routes: ApiRoute[], listen: Listen = {}): Promise<ApiServer> {
  const { listenOn = '127.0.0.1', host = listenOn, port = 0 } = listen;
  const token = randomBytes(24).toString('base64url');
  const app = Fastify({ bodyLimit: BODY_LIMIT, forceCloseConnections: true });
  const pathOf = ({ path }: ApiRoute): string => path.replace(/\{(\w+)\}/g, ':$1');
  // A path that no route has is open too, so that it is answered with 404.
  const open = [undefined, '/openapi.json', ...routes.filter((it) => it.open).map(pathOf)];

  app.addHook('onRequest', async (request, reply) => {
    const isOpen =
      ['GET', 'HEAD'].includes(request.method) && open.includes(request.routeOptions.url);
    const refusal = refuse(request, host, isOpen ? null : token);
    if (refusal) await reply.code(refusal.status).send(errorBody(refusal.error));
  });
  app.setErrorHandler((error, _request, reply) => {
    if (error instanceof HecklerError) {
      return reply.code(error.code.startsWith('unknown-') ? 404 : 409).send(errorBody(error));
    }
    const cause = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    const bad = new HecklerError('bad-request', cause, 'See /openapi.json for what is expected.');
    return reply.code(400).send(errorBody(bad));
  });
  app.get('/openapi.json', () => describeApi(routes));
  for (const route of routes) {
    app.route({
      method: route.method,
      url: pathOf(route),
      handler: async (request, reply) => route.handle(request, reply),
    });
  }

  try {
    await app.listen({ host: listenOn, port });
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'it is taken' : messageOf(error);
    throw new HecklerError(
      'cannot-listen',
      `Cannot listen on ${listenOn}:${port}: ${cause}.`,
      'Choose another port.',
    );
  }
  const bound = (app.server.address() as AddressInfo).port;
  return { url: `http://${host}:${bound}`, port: bound, token, close: () => app.close() };
}

function refuse(
  request: FastifyRequest,
  host: string,
  token: string | null,
): { status: number; error: HecklerError } | null {
  const { origin, authorization = '' } = request.headers;
  // Checking the name keeps out a page whose own domain has been pointed at loopback.
  const ownName = [host, '127.0.0.1', 'localhost', '[::1]'].includes(request.hostname);
  if (!ownName || (origin !== undefined && origin !== `http://${request.host}`)) {
    const next = 'Use the address that Heckler gave.';
    return {
      status: 403,
      error: new HecklerError('foreign-origin', 'The request came from another origin.', next),
    };
  }
  if (token === null) return null;
  const given = Buffer.from(authorization);
  const expected = Buffer.from(`Bearer ${token}`);
  if (given.length === expected.length && timingSafeEqual(given, expected)) return null;
  const next = 'Send "Authorization: Bearer TOKEN". A test has the token in HECKLER_TOKEN.';
  return {
    status: 401,
    error: new HecklerError('bad-token', "This needs the run's token.", next),
  };
}

function errorBody({ code, message, next }: HecklerError): object {
  return { error: { code, message, next } };
}
