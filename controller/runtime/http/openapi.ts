import { z } from 'zod';
import type { ApiRoute } from './route';

export function describeApi(routes: ApiRoute[]): object {
  const paths: Record<string, object> = {};
  for (const route of routes) {
    paths[route.path] = { ...paths[route.path], [route.method.toLowerCase()]: operationOf(route) };
  }
  return {
    openapi: '3.1.0',
    info: { title: 'Heckler', version: '1' },
    paths,
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
  };
}

function operationOf({ open, path, summary, query, body, returns, response }: ApiRoute): object {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }));
  const inQuery = Object.entries((query && schemaOf(query).properties) ?? {}).map(
    ([name, schema]) => ({ name, in: 'query', schema }),
  );
  return {
    summary,
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: contentOf(body) },
    security: open ? [] : [{ token: [] }],
    responses: {
      200: { description: returns, content: response && contentOf(response) },
      '4XX': { description: '`{"error": {"code", "message", "next"}}`' },
    },
  };
}

const schemaOf = (type: z.ZodType): z.core.JSONSchema.BaseSchema =>
  z.toJSONSchema(type, { io: 'input' });

const contentOf = (type: z.ZodType): object => ({ 'application/json': { schema: schemaOf(type) } });
