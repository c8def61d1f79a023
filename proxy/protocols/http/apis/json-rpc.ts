// JSON-RPC, by method. Nothing in it says which methods only read.
import { type ApiNamer, joinNames, objectsIn } from './api';

export const nameJsonRpc: ApiNamer = ({ body }) => {
  const calls = body.includes('"jsonrpc"') ? objectsIn(body) : [];
  const methods = calls.map(({ jsonrpc, method }) => (jsonrpc === undefined ? null : method));
  if (methods.length === 0 || !methods.every((method) => typeof method === 'string')) return null;
  return { name: joinNames(methods), reportsFailure };
};

function reportsFailure(body: string): boolean {
  const replies = body.includes('"error"') ? objectsIn(body) : [];
  return replies.length > 0 && replies.every(({ error }) => Boolean(error));
}
