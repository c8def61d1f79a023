import { setTimeout as sleep } from 'node:timers/promises';
import type { StackOptions } from '../wire/stack';
import { isStorePort } from '../wire/store-ports';
import type { SupervisedService } from './service';

const POLL_MS = 20;
/** For a worker that may connect only when it has something to do. */
const FIRST_PATIENCE_MS = 10_000;

/** A service with no port that names a store or a broker is a worker, and ready once it connects. */
export class LocalConsumers {
  private readonly workers = new Set<string>();
  private readonly connectAtStart = new Set<string>();

  constructor(private readonly connectedAt: ReadonlyMap<string, number>) {}

  /** `name` has no port of its own, and is told of this port of another service. */
  noteDependency(name: string, port: number): void {
    if (isStorePort(port)) this.workers.add(name);
  }

  async start(service: SupervisedService, options: StackOptions): Promise<void> {
    const { name } = service;
    const since = performance.now();
    await service.start(options);
    const patienceMs = this.connectAtStart.has(name) ? options.startTimeoutMs : FIRST_PATIENCE_MS;
    while (this.workers.has(name) && service.isRunning) {
      if ((this.connectedAt.get(name) ?? 0) > since) return void this.connectAtStart.add(name);
      if (performance.now() > since + patienceMs) this.workers.delete(name);
      await sleep(POLL_MS);
      options.signal.throwIfAborted();
    }
  }
}
