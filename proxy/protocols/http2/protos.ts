import type { Root, Type } from 'protobufjs/light';
import { protobuf } from '../libraries';

/** What the user's protos say of one method. */
export interface Signature {
  request?: Type;
  reply?: Type;
  streaming: boolean;
}

const roots = new WeakMap<object, Root>();

/** Null when the protos do not describe `/package.Service/Method`, or cannot be read. */
export function signatureOf(protos: object, path: string): Signature | null {
  const [, service = '', name = ''] = path.split('/');
  try {
    const root = roots.get(protos) ?? protobuf().Root.fromJSON(protos);
    roots.set(protos, root);
    const method = root.lookupService(`.${service}`).methods[name];
    if (!method) return null;
    method.resolve();
    return {
      request: method.resolvedRequestType ?? undefined,
      reply: method.resolvedResponseType ?? undefined,
      streaming: Boolean(method.requestStream || method.responseStream),
    };
  } catch {
    return null;
  }
}
