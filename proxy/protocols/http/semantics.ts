// What methods and statuses mean, in any version of HTTP.
import type { ReplyClass } from '../../../wire/call';
import { decode } from '../../recording/content-coding';
import type { Capture } from '../../recording/tap';
import type { ApiCall } from './apis';

const READS = new Set(['GET', 'HEAD', 'OPTIONS']);

export const isWrite = (method: string): boolean => !READS.has(method);

/** Some APIs give their errors the status 200. */
export function classOfReply(status: number, reply: Capture, api: ApiCall | null): ReplyClass {
  if (status >= 400) return status >= 500 ? 'server-error' : 'client-error';
  if (!api?.reportsFailure) return 'success';
  const body = decoded(Buffer.from(reply.body), reply.headers);
  return api.reportsFailure(body) ? 'server-error' : 'success';
}

/** Empty where its `Content-Encoding` cannot be undone. */
export function decoded(body: Buffer, fields: Capture['headers']): string {
  const encoding = fields.find(([name]) => name.toLowerCase() === 'content-encoding')?.[1];
  return decode(body, encoding ?? 'identity')?.bytes.toString() ?? '';
}
