import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { MemoryBus } from '../bus/memory';
import { TlsWarmUp } from '../bus/tls-warm-up';
import { createAuthority } from '../trust/authority';
import { NamedBundles } from '../trust/named-bundles';
import type { RunAuthority } from '../wire/authority';
import { codeOf, HecklerError } from '../wire/errors';
import type { FileAgentProcess, StoreData } from '../wire/file-site';
import { urlVariable } from '../wire/stack';
import type { Launch, Reached, Stack, StackEvents, StackOptions } from '../wire/stack';
import type { StoreSite } from '../wire/store-site';
import { LocalConsumers } from './consumers';
import { checkService, portsOf, startOrder } from './definition';
import type { LocalService, LocalServices } from './definition';
import { LocalFiles } from './file-site';
import { makeUpOf } from './make-up';
import { LoopbackNetwork, type ServicePort } from './network';
import { OutsideWatch } from './outside-watch';
import { fillPlaceholders } from './placeholders';
import { freePort, LOOPBACK } from './ports';
import type { ProcessSpec } from './process';
import { SupervisedService } from './service';
import { localStoreSites } from './store-sites';

export interface LocalStackOptions extends StackOptions {
  services: LocalServices;
  /** Services to restart before each execution. */
  recreate: string[];
  /** Restart them all. */
  freshStack: boolean;
}

export class LocalStack implements Stack {
  readonly kind = 'local';
  readonly bus = new MemoryBus();
  readonly sidecars: string[];
  readonly env: Record<string, string> = {};
  readonly portsMoved: boolean;
  readonly warnings: string[] = [];
  readonly unwrapped = [];
  readonly makeUp: Stack['makeUp'];
  readonly api = { listenOn: LOOPBACK, host: LOOPBACK };

  private readonly network = new LoopbackNetwork();
  private readonly consumers = new LocalConsumers(this.network.connectedAt);
  private readonly endpoints: ServicePort[] = [];
  /** Each after those that it depends on. */
  private readonly services: SupervisedService[] = [];
  private readonly outside = new OutsideWatch(
    () => this.services.flatMap(({ pid }) => pid ?? []),
    () => [...this.network.ports, ...this.endpoints.map(({ actual }) => actual)],
  );
  private readonly stopping = new AbortController();
  private readonly stopped = once(this.stopping.signal, 'abort');
  private readonly createdAt = Date.now();
  private readonly files: LocalFiles;
  private bundles = new NamedBundles([]);
  private authority: RunAuthority | null = null;
  private used = false;

  constructor(private readonly options: LocalStackOptions) {
    const { services, recreate, freePorts, blockOutside } = options;
    for (const name of recreate) checkService(services, name, '--recreate names');
    this.files = new LocalFiles(options.root, this.createdAt);
    this.sidecars = startOrder(services);
    this.portsMoved = freePorts && Object.values(services).some(({ publish }) => publish);
    this.makeUp = makeUpOf(options.root, services);
    if (blockOutside) {
      this.warnings.push('Local mode cannot block calls to hosts outside the stack.');
    }
  }

  async start(): Promise<void> {
    const definitions = Object.entries(this.options.services);
    this.options.progress(`Starting ${this.sidecars.join(', ')} as local processes`);
    for (const [name, definition] of definitions) {
      await this.network.addSidecar(name, this.bus, {
        authority: () => Promise.resolve(this.authority),
      });
      await this.publish(name, definition);
    }
    const specs = new Map<string, ProcessSpec>();
    for (const [name, definition] of definitions)
      specs.set(name, await this.define(name, definition));
    if (this.options.readTls) this.extendTrust([...specs.values()]);
    for (const [name, spec] of specs) this.services.push(this.supervise(name, spec));
    this.services.sort((a, b) => this.sidecars.indexOf(a.name) - this.sidecars.indexOf(b.name));
    await new TlsWarmUp(this.bus).repeat(() => this.restart(this.services));
  }

  get extendedFiles(): string[] {
    return this.bundles.within(this.options.root);
  }

  launchTest(command: string[], env: Record<string, string>): Launch {
    const test = this.bundles.redirect({ command, cwd: this.options.root, env: process.env });
    return { command: test.command, env: { ...test.env, ...this.env, ...env } };
  }

  async storeSites(isServer: (program: string) => boolean): Promise<StoreSite[]> {
    const sites = await localStoreSites(this.services, this.createdAt);
    const declaredPortOf = ({ port }: StoreSite): number | undefined =>
      this.endpoints.find(({ actual }) => actual === port)?.port;
    return sites
      .filter(({ programs }) => programs.some(isServer))
      .map((site) => ({ ...site, declaredPort: declaredPortOf(site) }));
  }

  watchOutside(closely: boolean): () => Reached[] {
    return this.outside.watch(closely);
  }

  startFileAgent(stores: StoreData[]): Promise<FileAgentProcess> {
    return this.files.start(stores);
  }

  async prepare({ afterTrouble, afresh }: Parameters<Stack['prepare']>[0]): Promise<void> {
    // A suspended service would spoil every later execution.
    if (afterTrouble) for (const service of this.services) service.resume();
    const { freshStack, recreate } = this.options;
    if (this.used && afresh) await this.stopServices();
    const isStale = (name: string): boolean =>
      this.used && (afresh || freshStack || recreate.includes(name));
    await this.restart(this.services.filter(({ name, crash }) => crash || isStale(name)));
    this.used = true;
    for (const service of this.services) service.clearLog();
  }

  async kill(sidecar: string): Promise<void> {
    await this.services.find(({ name }) => name === sidecar)?.kill();
  }

  startAgain(sidecar: string): Promise<void> {
    return this.restart(this.services.filter(({ name }) => name === sidecar));
  }

  events(): Promise<StackEvents> {
    const logged = this.services.filter(({ log }) => log !== '');
    return Promise.resolve({
      crashes: this.services.flatMap(({ crash }) => crash ?? []),
      troubles: [],
      logs: Object.fromEntries(logged.map(({ name, log }) => [name, log])),
    });
  }

  async stop(): Promise<void> {
    if (!this.stopping.signal.aborted) {
      this.stopping.abort();
      this.network.close();
    }
    await this.stopServices();
    this.bundles.removeCopies();
    this.outside.close();
    await this.bus.close();
  }

  /** Once they have ended, what they created is taken out of the project's folder. */
  private async stopServices(): Promise<void> {
    await Promise.all(this.services.map((service) => service.stop()));
    await this.files.stop();
  }

  /** Chooses where a service's process listens, and opens the test's way in. */
  private async publish(service: string, definition: LocalService): Promise<void> {
    for (const [index, port] of portsOf(definition).entries()) {
      const endpoint = { service, port, actual: await freePort(this.stopped) };
      this.endpoints.push(endpoint);
      const wanted = index === 0 && !this.options.freePorts ? definition.publish : undefined;
      const entry = await this.network.entry(endpoint, wanted).catch((error: unknown) => {
        throw new HecklerError(
          'port-taken',
          `Port ${wanted}, which ${service} publishes, is not available (${codeOf(error)}).`,
          'Stop what is using it, or pass --free-ports.',
        );
      });
      const url = `http://${LOOPBACK}:${entry}`;
      this.env[urlVariable(service, port)] = url;
      this.env[urlVariable(service)] ??= url;
    }
  }

  private async define(name: string, definition: LocalService): Promise<ProcessSpec> {
    const cwd = resolve(this.options.root, definition.cwd ?? '.');
    if (!existsSync(cwd)) {
      throw new HecklerError(
        'missing-folder',
        `The service ${name} runs in ${cwd}, which does not exist.`,
        'Correct its `cwd` under `local:` in heckler.yaml.',
      );
    }

    const own = this.endpoints.filter(({ service }) => service === name);
    const env: NodeJS.ProcessEnv = { ...process.env, HOST: LOOPBACK };
    if (own[0]) env.PORT = String(own[0].actual);
    for (const { port, actual } of own) env[`PORT_${port}`] = String(actual);

    const fill = (text: string): Promise<string> =>
      fillPlaceholders(text, {
        caller: name,
        services: this.options.services,
        variables: env,
        route: (callee, port) => {
          if (own.length === 0) this.consumers.noteDependency(name, port);
          return this.network.route(name, this.endpoint(callee, port));
        },
      });
    for (const [key, value] of Object.entries(definition.env ?? {})) env[key] = await fill(value);
    const words = typeof definition.command === 'string' ? ['sh', '-c'] : [];
    for (const word of [definition.command].flat()) words.push(await fill(word));
    return { command: words, cwd, env };
  }

  private extendTrust(services: ProcessSpec[]): void {
    const { root, testCommand = [] } = this.options;
    this.bundles = new NamedBundles([
      ...services,
      { command: testCommand, cwd: root, env: process.env },
    ]);
    this.authority = createAuthority(this.bundles.all);
    this.bundles.writeCopies(this.authority);
  }

  private supervise(name: string, spec: ProcessSpec): SupervisedService {
    const { command, env } = this.bundles.redirect(spec);
    return new SupervisedService(
      name,
      this.options.services[name]?.dependsOn ?? [],
      { command, cwd: spec.cwd, env: this.outside.hooked({ ...spec.env, ...env }) },
      this.endpoints.filter(({ service }) => service === name).map(({ actual }) => actual),
    );
  }

  private endpoint(service: string, port: number): ServicePort {
    return this.endpoints.find((each) => each.service === service && each.port === port)!;
  }

  /** Starts each service as soon as those that it depends on are ready. */
  private async restart(services: SupervisedService[]): Promise<void> {
    if (services.length === 0) return;
    await Promise.all(services.map((service) => service.stop()));
    const over = new AbortController();
    const signal = AbortSignal.any([this.options.signal, this.stopping.signal, over.signal]);
    const ready = new Map<string, Promise<void>>();
    for (const service of services) {
      const needed = Promise.all(service.dependsOn.map((name) => ready.get(name)));
      ready.set(
        service.name,
        needed.then(() => this.consumers.start(service, { ...this.options, signal })),
      );
    }
    // After one has failed, the others must not start behind the back of the next attempt.
    await Promise.all(ready.values()).finally(() => over.abort());
  }
}
