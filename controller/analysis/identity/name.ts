import type { CallShape } from '../../../wire/call';
import { traitsOf } from '../../../wire/protocols';
import type { CallName } from '../../model/call';
import { fingerprint } from '../../model/fingerprint';

/** Stored with every name. Raise it when the same traffic would be given other names. */
export const NORMALISER_VERSION = 1;

export function nameCall(parent: string | null, name: Omit<CallName, 'id'>): CallName {
  const { from, to, protocol, operation, discriminator, occurrence } = name;
  const parts = { from, to, protocol, operation, discriminator, occurrence };
  return { id: fingerprint([parent, parts]), ...parts };
}

export const shapeKey = ({ from, to, protocol, operation }: CallShape): string =>
  `${from}>${to} ${protocol} ${operation}`;

/** The same for every attempt at one call, and for nothing else beneath its parent. */
export const attemptKey = (call: Omit<CallName, 'id' | 'occurrence'>): string =>
  `${shapeKey(call)} ${JSON.stringify(call.discriminator)}`;

/** `GET /items/:id (17)`, `MAIL "Your receipt" to ada@example.com`, `POST /texts #2` */
export function labelOf({ protocol, operation, discriminator, occurrence }: CallName): string {
  const repeat = occurrence > 1 ? ` #${occurrence}` : '';
  const { identity } = traitsOf(protocol);
  if (identity) return `${identity.label(operation, discriminator)}${repeat}`;
  const content = Object.entries(discriminator).map(([field, value]) =>
    field.startsWith('path.') ? value : `${field.replace(/^(body|query)\./, '')}=${value}`,
  );
  return `${operation}${content.length > 0 ? ` (${content.join(', ')})` : ''}${repeat}`;
}
