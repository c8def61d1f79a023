import { once } from 'node:events';
import { mkdtemp, rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { HecklerError } from '../../wire/errors';
import { outputOf, PROJECT_LABEL, removeContainer } from '../engine/containers';
import { containerName } from '../override/wrapping';
import type { PrivateCopy } from './private-copy';

const RELAY = `
const net = require('net');
const relay = (client) => require('stream').pipeline(client, net.connect('/api/socket'), client, () => {});
net.createServer(relay).listen(Number(process.argv[1]), () => console.log('listening'));
`;

/**
 * No address leads from a rootless engine's networks to the host, but a Unix socket can be mounted.
 * This container takes the test's calls to the API, and passes them through one.
 */
export class ApiRelay {
  readonly host: string;
  private folder?: string;
  private apiPort = 0;
  private readonly server = createServer((client) =>
    pipeline(client, connect(this.apiPort, '127.0.0.1'), client, () => {}),
  );

  constructor(
    private readonly copy: PrivateCopy,
    private readonly network: string,
  ) {
    this.host = containerName(copy.wrapping, 'heckler-api');
  }

  /** Has `host` answer on this port of our loopback. */
  async open(port: number): Promise<void> {
    const { engine, wrapping } = this.copy;
    this.apiPort = port;
    this.folder = await mkdtemp(join(tmpdir(), 'heckler-api-'));
    await once(this.server.listen(join(this.folder, 'socket')), 'listening');
    // A kept stack may hold that of a run which was killed.
    await removeContainer(engine, this.host);
    const container = await engine.ask((client) =>
      client.createContainer({
        name: this.host,
        Image: wrapping.sidecarImage,
        Entrypoint: ['node', '-e', RELAY, String(port)],
        Labels: { ...wrapping.labels, [PROJECT_LABEL]: wrapping.project },
        HostConfig: {
          NetworkMode: this.network,
          Binds: [`${this.folder}:/api`],
          // SELinux lets no confined container connect to a socket of the host's.
          SecurityOpt: ['label=disable'],
          LogConfig: { Type: 'json-file', Config: {} },
        },
      }),
    );
    await engine.ask(() => container.start());
    const log = await engine.follow(() => container.logs({ stdout: true, follow: true }));
    for await (const text of outputOf(log, false)) if (text.includes('listening')) return;
    throw new HecklerError(
      'start-failed',
      "The container that lets the test's service reach Heckler ended as it started.",
      'Run `heckler doctor`.',
    );
  }

  async close(): Promise<void> {
    if (!this.folder) return;
    await removeContainer(this.copy.engine, this.host);
    this.server.close();
    await rm(this.folder, { recursive: true, force: true });
  }
}
