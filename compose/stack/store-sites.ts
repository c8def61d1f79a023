import type { Environment, StoreSite } from '../../wire/store-site';
import { type Container, isRunning, quoted, shell } from '../engine/containers';
import { sidecarAround, type StackMember } from '../project/layout';
import type { Containers, PrivateCopy } from './private-copy';
import { readSockets } from './sockets';
import { whyShared } from './store-privacy';
import { StoreTunnel } from './store-tunnel';

function environmentOf({ Config }: Container): Environment {
  return Object.fromEntries((Config.Env ?? []).map((entry) => entry.split(/=(.*)/s, 2)));
}

/** The ports of the running services, any of which may be a store's, and the tunnels to them. */
export class StoreSites {
  private readonly tunnels: StoreTunnel[] = [];

  constructor(
    private readonly copy: PrivateCopy,
    private readonly signal: AbortSignal,
  ) {}

  async find(isServer: (program: string) => boolean): Promise<StoreSite[]> {
    const all = await this.copy.containers();
    const sites = this.copy.wrapping.members.map((member) => this.sitesOf(member, all, isServer));
    return (await Promise.all(sites)).flat();
  }

  close(): void {
    for (const tunnel of this.tunnels.splice(0)) tunnel.close();
  }

  private async sitesOf(
    { name, service }: StackMember,
    all: Containers,
    isServer: (program: string) => boolean,
  ): Promise<StoreSite[]> {
    const { copy, signal } = this;
    const { engine, wrapping } = copy;
    const container = all.get(name);
    const sidecar = all.get(sidecarAround(wrapping.members, name) ?? '');
    if (!container || !sidecar || !isRunning(container)) return [];

    const run = (script: string): Promise<string> => shell(engine, container.Id, script, signal);
    const programs = (await run('cat /proc/[0-9]*/comm')).split('\n');
    if (!programs.some(isServer)) return [];

    const withLinks = async (paths: string[]): Promise<string[]> => {
      const targets = await run(paths.map((path) => `readlink -f ${quoted(path)}`).join(';'));
      return [...paths, ...targets.split('\n').filter((line) => line.startsWith('/'))];
    };
    const clients = wrapping.members.flatMap((other) =>
      other.name === name ? [] : (all.get(other.name) ?? []),
    );
    const site: Omit<StoreSite, 'port' | 'address'> = {
      service,
      programs,
      image: container.Config.Image,
      env: environmentOf(container),
      command: [container.Path, ...container.Args],
      clientEnvs: clients.map(environmentOf),
      readFile: (path) => run(`cat ${quoted(path)}`),
      whyShared: async (paths) => whyShared(copy, container, paths && (await withLinks(paths))),
    };
    const { listening } = await readSockets(engine, { id: sidecar.Id, isSidecar: true }, signal);
    return Promise.all(
      [...new Set(listening)].map(async (port) => {
        const tunnel = new StoreTunnel(engine, sidecar.Name.replace(/^\//, ''), port);
        this.tunnels.push(tunnel);
        return { ...site, port, address: await tunnel.listen() };
      }),
    );
  }
}
