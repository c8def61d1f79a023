import { isIP } from 'node:net';
import { asReached, ConnectionLog, isThisMachine } from '../../../host/connection-log';
import type { Reached } from '../../../wire/stack';

/** The test's own calls pass no sidecar. This finds those that go to another machine. */
export class TestConnections {
  private log?: ConnectionLog;

  /** The variables to add to `env` for a test that runs on this machine. */
  variablesFor(env: NodeJS.ProcessEnv): Record<string, string> {
    const log = (this.log ??= new ConnectionLog());
    return { ...log.forNode(env), ...log.forPython(env) };
  }

  /** Since the last call. It leaves nothing on disk. */
  take(): Reached[] {
    const destinations = this.log?.read() ?? [];
    this.log?.close();
    this.log = undefined;
    return asReached(
      destinations.filter(({ address }) => isIP(address) && !isThisMachine(address)),
    );
  }
}
