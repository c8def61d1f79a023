import { HecklerError, messageOf } from '../../../../wire/errors';
import type { Answered } from '../../../app/decisions/decide';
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
      const { change } = await ask<{ change: string }>('/v1/run/change');
      if (change !== shown) {
        result = await ask<RunResult>('/v1/run');
        shown = change;
        listener({ result });
      }
    } catch (error) {
      shown = undefined;
      const code = error instanceof HecklerError ? error.code : 'unreadable';
      listener({ result, trouble: { code, text: messageOf(error) } });
    }
    setTimeout(poll, POLL_MS);
  };

  return {
    follow(next) {
      listener = next;
      void poll();
    },
    detail: (execution) => ask(`/v1/run/executions/${encodeURIComponent(execution)}`),
    async decide(input) {
      const decided = await ask<Answered>('/v1/decisions', input);
      result = decided.result;
      listener({ result });
      return decided;
    },
  };
}

/** Moves the token out of the address, so that a link can be shared and other tabs can decide. */
function keepToken(): void {
  const [place, token] = location.hash.split('?token=');
  if (!token) return;
  localStorage.setItem('token', token);
  history.replaceState(null, '', place);
}

async function ask<T>(path: string, body?: object): Promise<T> {
  const change = body && {
    method: 'POST',
    headers: {
      authorization: `Bearer ${localStorage.getItem('token')}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify(body),
  };
  const response = await fetch(path, change).catch(() => {
    throw new Error('Heckler no longer answers at this address. Start "heckler view" again.');
  });
  const text = await response.text();
  if (response.ok) return parseVisibly(text);
  const { error } = parseVisibly<{ error: HecklerError }>(text);
  const next =
    error.code === 'bad-token' ? 'Open the whole link that "heckler view" printed.' : error.next;
  throw new HecklerError(error.code, `${error.message} ${next}`, next);
}
