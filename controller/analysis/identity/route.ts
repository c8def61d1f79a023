// Some apps serve everything from one path, and take the real route from a parameter.
import type { Content } from '../../../wire/content';

const FRONT_DOOR = /^([A-Z]+) (\S*\/index\.\w+|\/)$/;
const ROUTE = /^\/?[\w.-]+(\/[\w.:-]*)+$|^\/[\w.-]+$/;
const ACTION_FIELDS = ['query.action', 'body.action'];

/**
 * `POST /wp/v2/tags` for `POST /?rest_route=/wp/v2/tags`, or `POST /ajax.php (upload)`.
 * Undefined where the operation says all that there is to say.
 */
export function routeOf(operation: string, content: Content): string | undefined {
  const method = FRONT_DOOR.exec(operation)?.[1];
  const [, route] =
    Object.entries(content).find(([field, it]) => field.startsWith('query.') && ROUTE.test(it)) ??
    [];
  if (method && route) return `${method} ${route.replace(/(?<=\/)\d+(?=\/|$)/g, ':id')}`;
  const action = ACTION_FIELDS.map((field) => content[field] ?? '').find((it) =>
    /^[a-z_-]{1,32}$/i.test(it),
  );
  return action && /^[A-Z]+ \S+$/.test(operation) ? `${operation} (${action})` : undefined;
}
