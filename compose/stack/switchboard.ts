// Lets several stacks share the ports that the app declares, for tests that have those ports written in.
// Heckler listens there itself, and passes each connection to the stack whose test has made it.
import type { Socket } from 'node:net';
import { familyOf, listsChildren, socketsOf } from '../../host/process-table';
import { farEndOf } from '../../host/socket-table';
import { tetheredWith } from '../../host/tether';
import { urlVariable } from '../../wire/stack';
import type { Address } from '../../wire/store-site';
import type { StackMember } from '../project/layout';
import { isTcp, type Port } from '../project/model';
import { Forwarder } from './forwarder';
import { addUrl, reachableHost } from './reach';

type Urls = Record<string, string>;

interface FixedPort extends Port {
  service: string;
}

export const fixedPortsOf = (members: StackMember[]): FixedPort[] =>
  members.flatMap(({ service, definition }) =>
    (definition.ports ?? [])
      .filter(({ published }) => published && published !== '0')
      .map((port) => ({ ...port, service })),
  );

export class Switchboard {
  private opened?: Promise<boolean>;
  private ports: FixedPort[] = [];
  private readonly forwarders: Forwarder[] = [];
  /** By Compose project, the first stack first: where the engine has published its ports. */
  private readonly stacks = new Map<string, Urls>();

  /** Resolves to false if the ports must be left to the engine. The first answer holds for every stack. */
  open(members: StackMember[]): Promise<boolean> {
    return (this.opened ??= this.listen(fixedPortsOf(members)));
  }

  /** Takes the variables that lead straight to a stack, and gives those that its test gets. */
  connect(project: string, direct: Urls): Urls {
    this.stacks.set(project, direct);
    const declared: Urls = {};
    for (const { service, target, published, host_ip: host = '' } of this.ports)
      addUrl(declared, service, target, { host: reachableHost(host), port: Number(published) });
    const urls = { ...direct };
    for (const { service, target } of this.ports) {
      const [long, short] = [urlVariable(service, target), urlVariable(service)];
      for (const name of [long, short])
        if (direct[name] === direct[long]) urls[name] = declared[long] as string;
    }
    return urls;
  }

  close(): void {
    for (const forwarder of this.forwarders.splice(0)) forwarder.close();
  }

  private async listen(ports: FixedPort[]): Promise<boolean> {
    const isSingleTcp = (port: Port): boolean => isTcp(port) && Number(port.published) > 0;
    if (ports.length === 0 || !ports.every(isSingleTcp) || !listsChildren()) return false;
    try {
      for (const port of ports) {
        const forwarder = new Forwarder((client) => this.targetOf(client, port));
        this.forwarders.push(await forwarder.listen(Number(port.published), port.host_ip ?? ''));
      }
    } catch {
      // The engine may be allowed a low port, and if one is taken, it will say so.
      this.close();
      return false;
    }
    this.ports = ports;
    return true;
  }

  private targetOf(client: Socket, { service, target }: FixedPort): Address | undefined {
    const url = this.stacks.get(this.projectOf(client) ?? '')?.[urlVariable(service, target)];
    if (!url) return undefined;
    const { hostname: host, port } = new URL(url);
    return { host, port: Number(port) };
  }

  /** Undefined if several stacks have a command running, and none of those has made the connection. */
  private projectOf(client: Socket): string | undefined {
    const projects = [...this.stacks.keys()];
    const commandsOf = (project: string): number[] => tetheredWith('COMPOSE_PROJECT_NAME', project);
    const inUse = projects.filter((project) => commandsOf(project).length > 0);
    if (inUse.length <= 1) return inUse[0] ?? projects[0];
    // The kernel may skip a row of its table while other sockets come and go.
    const { inode = '' } = farEndOf(client) ?? farEndOf(client) ?? {};
    return inUse.find((project) =>
      commandsOf(project)
        .flatMap(familyOf)
        .some((pid) => socketsOf(pid).includes(inode)),
    );
  }
}
