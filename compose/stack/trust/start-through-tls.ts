import { TlsWarmUp } from '../../../bus/tls-warm-up';
import type { Bus } from '../../../wire/bus';
import { control, isRunning } from '../../engine/containers';
import type { PrivateCopy } from '../private-copy';

/** A service gets this long to finish starting, since it may be in the middle of a migration. */
const PATIENCE_MS = 20_000;

/**
 * Runs `start` until no client has failed because its TLS was opened. The service of one that has is
 * restarted, as it may never try again.
 */
export async function startThroughTls(
  copy: PrivateCopy,
  bus: Bus,
  start: () => Promise<void>,
): Promise<void> {
  const spoiled = new Set<string>();
  let restarted = Promise.resolve();
  let patience: NodeJS.Timeout | undefined;
  const restartSpoiled = (): Promise<void> => {
    const names = [...spoiled];
    spoiled.clear();
    // Whatever makes a restart fail also fails the start.
    return (restarted = restarted.then(() => restart(copy, names)).catch(() => {}));
  };

  let starting = true;
  const warmUp = new TlsWarmUp(bus, (sidecar) => {
    spoiled.add(sidecar);
    clearTimeout(patience);
    if (starting) patience = setTimeout(restartSpoiled, PATIENCE_MS);
  });
  try {
    await warmUp.repeat(() => restartSpoiled().then(start));
  } finally {
    starting = false;
    clearTimeout(patience);
  }
}

async function restart(copy: PrivateCopy, names: string[]): Promise<void> {
  for (const name of names) {
    const container = (await copy.containers()).get(name);
    if (container && isRunning(container)) await control(copy.engine, container.Id, 'restart');
  }
}
