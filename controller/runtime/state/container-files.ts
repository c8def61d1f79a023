import type { CallRecord } from '../../../wire/call';
import type { Stack } from '../../../wire/stack';
import { requestLogsIn } from '../../analysis/state/request-logs';
import { keepsData, requestLog, unreadFiles } from '../../analysis/wording/container-files';
import type { Untried } from '../../model/project-question';

/** Finds the services that keep files in their own containers, which are neither read nor put back. */
export class ContainerFiles {
  private readonly runs = new Map<string | undefined, number>();
  private readonly found: string[] = [];
  private stopWatching?: Awaited<ReturnType<NonNullable<Stack['watchContainerFiles']>>>;

  constructor(private readonly stack: Stack) {}

  /** Call this before each healthy run. Only a test's second is watched: its first also fills caches. */
  async watch(test: string | undefined, stores: string[]): Promise<void> {
    const count = (this.runs.get(test) ?? 0) + 1;
    this.runs.set(test, count);
    if (count === 2)
      this.stopWatching = await this.stack.watchContainerFiles?.([...stores, ...this.found]);
  }

  async read(calls: CallRecord[]): Promise<Untried[]> {
    const written = (await this.stopWatching?.()) ?? [];
    this.stopWatching = undefined;
    return written.flatMap((files) => {
      const { service } = files;
      const logs = requestLogsIn(files, calls);
      const others = files.paths.filter((path) => !logs.includes(path));
      if (keepsData(others)) this.found.push(service);
      return [...logs.map((path) => requestLog(service, path)), ...unreadFiles(service, others)];
    });
  }
}
