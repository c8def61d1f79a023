// Has Node and Python processes write down every connection that they make, however brief, with its host's name.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { isIPv6 } from 'node:net';
import { networkInterfaces, tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Reached } from '../wire/stack';
import { isLoopback, readProc } from './socket-table';

/** A package manager that only starts the real program would otherwise look for its own updates. */
const NO_UPDATE_CHECKS = {
  npm_config_update_notifier: 'false',
  YARN_ENABLE_TELEMETRY: 'false',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  PDM_CHECK_UPDATE: 'false',
};

const NODE_HOOK = `const { Socket } = require('net');
const { connect } = Socket.prototype;
const told = new Set();
Socket.prototype.connect = function (...given) {
  const [first, second] = given.flat();
  const host = first?.host ?? (typeof second === 'string' ? second : undefined);
  this.once('connect', () => {
    if (!this.remotePort) return;
    const line = JSON.stringify({ host, address: this.remoteAddress, port: this.remotePort });
    if (told.has(line)) return;
    told.add(line);
    try {
      require('fs').appendFileSync(require('path').join(__dirname, 'reached'), line + '\\n');
    } catch {}
  });
  return connect.apply(this, given);
};
`;

/** It takes the name of a module that Python loads as it starts, and then loads the one that it hides. */
const PYTHON_HOOK = `import os, sys
folder, hosts = os.path.dirname(__file__), [None]
def note(event, arguments):
    if event == 'socket.getaddrinfo':
        hosts[0] = arguments[0] if isinstance(arguments[0], str) else None
    elif event == 'socket.connect' and isinstance(arguments[1], tuple):
        sender, (address, port, *_) = arguments
        host, hosts[0] = hosts[0], None
        if sender.type == 1 and os.path.isdir(folder):
            import json
            with open(os.path.join(folder, 'reached'), 'a') as lines:
                lines.write(json.dumps({'host': host, 'address': address, 'port': port}) + '\\n')
sys.addaudithook(note)
sys.path.remove(folder)
own = sys.modules.pop('sitecustomize')
try:
    import sitecustomize
except ImportError:
    sys.modules['sitecustomize'] = own
`;

const DNS_PORT = 53;

export interface Destination {
  host?: string;
  address: string;
  port: number;
}

export class ConnectionLog {
  private readonly folder = mkdtempSync(join(tmpdir(), 'heckler-watch-'));
  private readonly file = join(this.folder, 'reached');

  constructor() {
    writeFileSync(join(this.folder, 'hook.cjs'), NODE_HOOK);
    writeFileSync(join(this.folder, 'sitecustomize.py'), PYTHON_HOOK);
  }

  /** What `env` must become for the hook to be loaded. */
  forNode(env: NodeJS.ProcessEnv): Record<string, string> {
    const hook = `--require ${JSON.stringify(join(this.folder, 'hook.cjs'))}`;
    return {
      ...NO_UPDATE_CHECKS,
      NODE_OPTIONS: [env.NODE_OPTIONS, hook].filter(Boolean).join(' '),
    };
  }

  /** The same for Python, whose hook also tells of connections that fail. */
  forPython(env: NodeJS.ProcessEnv): Record<string, string> {
    return { PYTHONPATH: [this.folder, env.PYTHONPATH].filter(Boolean).join(delimiter) };
  }

  read(): Destination[] {
    // The last line is empty, or still being written.
    const lines = readProc(this.file).split('\n').slice(0, -1);
    return [...new Set(lines)].map((line) => JSON.parse(line) as Destination);
  }

  close(): void {
    rmSync(this.folder, { recursive: true, force: true });
  }
}

export const isThisMachine = (address: string): boolean =>
  isLoopback(address) ||
  Object.values(networkInterfaces()).some((own) => own?.some((it) => it.address === address));

export const endpointOf = ({ address, port }: Destination): string =>
  `${isIPv6(address) ? `[${address}]` : address}:${port}`;

/** By their hosts' names, and without those that only look a name up. */
export const asReached = (destinations: Destination[]): Reached[] =>
  destinations
    .filter(({ port }) => port !== DNS_PORT)
    .map(({ host, address, port }) => ({
      to: endpointOf({ address: host ?? address, port }),
      address,
    }));
