import { useContext, useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../../wire/errors';
import { ReachableContext } from './source';

export interface PendingRequest {
  busy: boolean;
  error?: string;
  send(request: () => Promise<unknown>): void;
}

/** One change at a time. Its error lasts until the next try, or until the server is back. */
export function useRequest(): PendingRequest {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const isReachable = useContext(ReachableContext);
  useEffect(() => {
    if (isReachable) setError(undefined);
  }, [isReachable]);

  const send = (request: () => Promise<unknown>): void => {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    void request()
      .catch((refusal: unknown) => setError(messageOf(refusal)))
      .finally(() => setBusy(false));
  };
  return { busy, error, send };
}
