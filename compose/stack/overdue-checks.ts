// Podman leaves health checks to systemd's timers. Where there are none, as in a CI container or
// WSL, no service would ever get healthy, so Heckler asks for each check that is overdue.
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Engine } from '../engine/api';
import { isRunning, type Container } from '../engine/containers';
import type { PrivateCopy } from './private-copy';

const LOOK_MS = 1000;
const USUAL_INTERVAL_NS = 30e9;

export async function runOverdueChecks(copy: PrivateCopy, until: AbortSignal): Promise<void> {
  while (!until.aborted) {
    await sleep(LOOK_MS, undefined, { signal: until });
    const overdue = [...(await copy.containers()).values()].filter(isOverdue);
    // A container may have gone meanwhile. The wait for its health is what reports any trouble.
    await Promise.allSettled(overdue.map(({ Id }) => runCheck(copy.engine, Id)));
  }
}

function isOverdue(container: Container): boolean {
  const { Health, StartedAt } = container.State;
  if (!isRunning(container) || Health?.Status !== 'starting') return false;
  const last = Health.Log?.at(-1);
  const intervalMs = (container.Config.Healthcheck?.Interval ?? USUAL_INTERVAL_NS) / 1e6;
  const dueAt = last ? Date.parse(last.End) + intervalMs : Date.parse(StartedAt);
  return Date.now() > dueAt + LOOK_MS;
}

function runCheck(engine: Engine, id: string): Promise<unknown> {
  const path = `/v4.0.0/libpod/containers/${id}/healthcheck`;
  return engine.ask(({ modem }) =>
    promisify(modem.dial.bind(modem))({ path, method: 'GET', statusCodes: { 200: true } }),
  );
}
