// APIs that send everything to one path. Their calls are named as the API names them.
import { CAPTURE_LIMIT } from '../../../../wire/call';
import type { CallHead } from '../../../recording/tap';
import type { ApiCall, ApiNamer, ApiRequest } from './api';
import { nameAws } from './aws';
import { nameGraphql } from './graphql';
import { nameJsonRpc } from './json-rpc';
import { nameSoap } from './soap';

export type { ApiCall } from './api';

const NAMERS: ApiNamer[] = [nameGraphql, nameJsonRpc, nameAws, nameSoap];
const LONGEST_NAME = 120;
const NAMING_TYPES = /^(application\/(json|graphql|x-www-form|soap\+xml)|text\/xml)/;
const API_PATH = /graphql|gql|rpc/i;

/** Whether to wait for a request's body before naming it. An upload of any length must not wait. */
export function bodyMayNameCall(operation: string, header: ApiRequest['header']): boolean {
  if (!operation.startsWith('POST ') || !NAMING_TYPES.test(header('content-type') ?? '')) {
    return false;
  }
  const length = header('content-length');
  if (length === undefined || header('expect') !== undefined) return API_PATH.test(operation);
  return Number(length) > 0 && Number(length) <= CAPTURE_LIMIT;
}

export function apiCallOf(request: ApiRequest): ApiCall | null {
  for (const namer of NAMERS) {
    const call = namer(request);
    if (call) return call;
  }
  return null;
}

/** Completes the head, as in `POST /graphql mutation Place`, if the request is to such an API. */
export function nameAfterApi(
  head: CallHead,
  header: ApiRequest['header'],
  body: Buffer,
): ApiCall | null {
  const call = apiCallOf({ header, query: head.query ?? '', body: body.toString() });
  if (!call) return null;
  head.operation += ` ${call.name.slice(0, LONGEST_NAME).replace(/[^\w .+/:-]/g, '_')}`;
  head.write = call.write ?? head.write;
  return call;
}
