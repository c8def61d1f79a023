import type { FastifyReply, FastifyRequest } from 'fastify';
import type { z } from 'zod';

interface RouteDescription<Query, Body> {
  method: 'GET' | 'POST' | 'DELETE';
  /** With OpenAPI's `{parameter}`. */
  path: string;
  summary: string;
  query?: z.ZodType<Query>;
  body?: z.ZodType<Body>;
  /** What a successful answer holds. */
  returns: string;
  /** It needs no token, since it gives away nothing or its path holds a secret of its own. */
  open?: boolean;
  response?: z.ZodType;
}

/** One description serves the request, validates it and documents it. */
export interface ApiRoute extends RouteDescription<unknown, unknown> {
  handle(request: FastifyRequest, reply: FastifyReply): unknown;
}

export function route<Query, Body>(
  description: RouteDescription<Query, Body>,
  handle: (
    input: { params: Record<string, string>; query: Query; body: Body },
    reply: FastifyReply,
  ) => unknown,
): ApiRoute {
  return {
    ...description,
    handle: (request, reply) =>
      handle(
        {
          params: request.params as Record<string, string>,
          query: description.query?.parse(request.query) as Query,
          body: description.body?.parse(request.body) as Body,
        },
        reply,
      ),
  };
}
