import { withoutApiName } from '../../../wire/protocols';
import type { Call, CallName } from '../../model/call';
import { shapeKey } from './name';

/**
 * The first attempt at the one call among `siblings` that is `stored` with its API's own name
 * added, as `POST /graphql mutation Pay` is `POST /graphql`.
 */
export function withApiName(stored: CallName, siblings: Call[]): Call | undefined {
  if (siblings.some((call) => shapeKey(call) === shapeKey(stored))) return undefined;
  const named = siblings.filter((call) => {
    const operation = withoutApiName(call.protocol, call.operation);
    return call.occurrence === 1 && shapeKey({ ...call, operation }) === shapeKey(stored);
  });
  const words = new Set(Object.values(stored.discriminator).join(' ').match(/\w+/g));
  const isMentioned = ({ operation }: Call): boolean =>
    words.has(/\w+$/.exec(operation)?.[0] ?? '');
  const matches = named.length > 1 ? named.filter(isMentioned) : named;
  return matches.length === 1 ? matches[0] : undefined;
}
