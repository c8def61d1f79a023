import { HecklerError, messageOf } from '../../../../wire/errors';
import type { Decided } from '../../../app/decisions/decided';
import type { RunResult } from '../../../model/result/run';
import { parseVisibly, type PageSnapshot, type Source } from './source';

const POLL_MS = 500;

/** The last run, from the server that served this page. */
export function liveSource(): Source {
  keepToken();
  addEventListener('hashchange', keepToken);

  let listener: (snapshot: PageSnapshot) => void = () => {};
  let result: RunResult | undefined;
  let shown: string | undefined;
  const poll = async (): Promise<void> => {
    try {
      const { change: latest } = await ask<{ change: string }>('/v1/run/change');
      if (latest !== shown) {
        result = await ask<RunResult>('/v1/run');
        shown = latest;
        listener({ result });
      }
    } catch (error) {
      shown = undefined;
      const code = error instanceof HecklerError ? error.code : 'unreadable';
      listener({ result, trouble: { code, text: messageOf(error) } });
    }
    setTimeout(poll, POLL_MS);
  };

  async function change<T extends Decided>(
    path: string,
    body: object,
    method = 'POST',
  ): Promise<T> {
    const decided = await ask<T>(path, { method, body });
    result = decided.result;
    listener({ result });
    return decided;
  }

  return {
    follow(next) {
      listener = next;
      void poll();
    },
    detail: (execution) => ask(`/v1/run/executions/${encodeURIComponent(execution)}`),
    answers: {
      decide: (input) => change('/v1/decisions', input),
      policy: (input) => change('/v1/policies', input),
      project: (input) => change('/v1/answers', input),
      change: (id, input) => change(`/v1/decisions/${encodeURIComponent(id)}`, input),
      takeBack: (id) => change(`/v1/decisions/${encodeURIComponent(id)}`, {}, 'DELETE'),
    },
  };
}

/** Moves the token out of the address, so that a link can be shared and other tabs work. */
function keepToken(): void {
  const [place, token] = location.hash.split('?token=');
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', place);
}

async function ask<T>(path: string, change?: { method: string; body: object }): Promise<T> {
  const options = {
    method: change?.method,
    headers: {
      authorization: `Bearer ${localStorage.getItem('token')}`,
      ...(change && { 'content-type': 'application/json' }),
    },
    body: change && JSON.stringify(change.body),
  };
  const response = await fetch(path, options).catch(() => {
    throw new Error('Heckler no longer answers at this address. Start "heckler view" again.');
  });
  const text = await response.text();
  if (response.ok) return parseVisibly(text);
  const { error } = parseVisibly<{ error: HecklerError }>(text);
  const next =
    error.code === 'bad-token' ? 'Open the whole link that "heckler view" printed.' : error.next;
  throw new HecklerError(error.code, `${error.message} ${next}`, next);
}
