import { useContext, useEffect, useState } from 'preact/hooks';
import { messageOf } from '../../../../wire/errors';
import type { ExecutionDetail } from '../../../model/result/detail';
import type { RunResult } from '../../../model/result/run';
import { ReachableContext, useSource } from './source';

export interface Details {
  own: ExecutionDetail;
  healthy: ExecutionDetail;
}

/** An execution's detail beside the healthy one's. Empty while they load. */
export function useDetails(result: RunResult, id: string): { details?: Details; error?: string } {
  const source = useSource();
  // An execution may be redone while it is open, and then has taken another time.
  const { durationMs } = result.executions.find((execution) => execution.id === id) ?? {};
  const key = `${result.run} ${id} ${durationMs}`;
  const [loaded, setLoaded] = useState<{ key: string; details?: Details; error?: string }>();
  const isReachable = useContext(ReachableContext);
  useEffect(() => {
    if (loaded?.key === key && loaded.details) return;
    let wanted = true;
    source
      .detail(id)
      .then(async (own) => ({ own, healthy: await source.detail(own.healthy) }))
      .then(
        (details) => wanted && setLoaded({ key, details }),
        (error: unknown) => wanted && setLoaded({ key, error: messageOf(error) }),
      );
    return () => {
      wanted = false;
    };
  }, [key, isReachable]);
  return loaded?.key === key ? loaded : {};
}
