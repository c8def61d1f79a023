// What methods and statuses mean, in any version of HTTP.
import type { ReplyClass } from '../../../wire/call';

const READS = new Set(['GET', 'HEAD', 'OPTIONS']);

export const isWrite = (method: string): boolean => !READS.has(method);

export const classOf = (status: number): ReplyClass =>
  status >= 500 ? 'server-error' : status >= 400 ? 'client-error' : 'success';
