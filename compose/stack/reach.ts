import { codeOf } from '../../wire/errors';
import { urlVariable } from '../../wire/stack';
import type { Address } from '../../wire/store-site';
import { unlessRefused, type Engine } from '../engine/api';
import { inspect, type Container } from '../engine/containers';
import { BUS_PORT } from '../override/sidecar';
import type { StackMember } from '../project/layout';
import { isTcp, type Port } from '../project/model';
import { portTaken } from './failures';
import { Forwarder } from './forwarder';
import type { Containers } from './private-copy';

/** Adds a service's HECKLER_URL_* variables for one port. The first port also gets the short name. */
export function addUrl(
  env: Record<string, string>,
  service: string,
  containerPort: number,
  { host, port }: Address,
): void {
  const url = `http://${host.includes(':') ? `[${host}]` : host}:${port}`;
  env[urlVariable(service, containerPort)] ??= url;
  env[urlVariable(service)] ??= url;
}

/** Where to connect to a port that is published on this address. */
export const reachableHost = (address: string): string =>
  ['', '0.0.0.0', '::'].includes(address) ? '127.0.0.1' : address;

/**
 * How this process reaches a stack. On the engine's host, by published ports. As a guest, in a
 * container beside the engine, it joins the stack's networks and publishes the ports itself.
 */
export class Reach {
  private readonly forwarders = new Map<string, Forwarder>();
  private readonly joined: string[] = [];

  constructor(
    private readonly engine: Engine,
    /** The container that we are in. */
    readonly guest: string | undefined,
    private readonly freePorts: boolean,
  ) {}

  /** Always forwarded, because the bus comes back on another port after a restart. */
  async bus(container: Container): Promise<Address> {
    return this.forward('bus', await this.locate(container, { target: BUS_PORT }), 0);
  }

  async urls(members: StackMember[], containers: Containers): Promise<Record<string, string>> {
    const env: Record<string, string> = {};
    for (const { name, sidecar, replica, definition } of members) {
      const container = containers.get(sidecar ?? name);
      if (!container || replica > 1) continue;
      for (const port of (definition.ports ?? []).filter(isTcp)) {
        let address = await this.locate(container, port);
        if (address && this.guest) {
          const wanted = this.freePorts ? 0 : parseInt(port.published ?? '0');
          address = await this.forward(`${name} ${port.target} ${wanted}`, address, wanted);
        }
        if (address) addUrl(env, name, port.target, address);
      }
    }
    return env;
  }

  /** Joins one of these networks, unless we are on one already. Returns it, and our address there. */
  async join(networks: string[]): Promise<{ network: string; address: string } | undefined> {
    const [first] = networks;
    if (!this.guest || first === undefined) return undefined;
    const ours = (await inspect(this.engine, this.guest))?.NetworkSettings.Networks ?? {};
    for (const network of networks) {
      if (ours[network]) return { network, address: ours[network].IPAddress };
    }
    await this.engine.ask((client) => client.getNetwork(first).connect({ Container: this.guest }));
    this.joined.push(first);
    return this.join(networks);
  }

  async close(): Promise<void> {
    for (const forwarder of this.forwarders.values()) forwarder.close();
    for (const network of this.joined.splice(0)) {
      const body = { Container: this.guest };
      await this.engine
        .ask((client) => client.getNetwork(network).disconnect(body))
        .catch(unlessRefused);
    }
  }

  private async locate(container: Container, port: Port): Promise<Address | undefined> {
    const { Networks, Ports } = container.NetworkSettings;
    if (this.guest) {
      const shared = await this.join(
        Object.keys(Networks).filter((key) => Networks[key]?.IPAddress),
      );
      const host = shared && Networks[shared.network]?.IPAddress;
      return host ? { host, port: port.target } : undefined;
    }
    const bindings = Ports?.[`${port.target}/tcp`] ?? [];
    const binding = bindings.find(({ HostPort }) => HostPort === port.published) ?? bindings[0];
    if (!binding) return undefined;
    return { host: reachableHost(binding.HostIp), port: Number(binding.HostPort) };
  }

  private async forward(key: string, target: Address | undefined, port: number): Promise<Address> {
    const forwarder =
      this.forwarders.get(key) ??
      (await new Forwarder().listen(port).catch((error: unknown) => {
        throw codeOf(error) === 'EADDRINUSE' ? portTaken(port) : error;
      }));
    this.forwarders.set(key, forwarder);
    forwarder.target = target;
    return forwarder.address;
  }
}
