import type { Bus } from '../../wire/bus';
import type { FileAgentProcess, StoreData } from '../../wire/file-site';
import type { SecretSources } from '../../wire/redaction';
import type { Launch, LaunchOptions, Stack, StackEvents, StackOptions } from '../../wire/stack';
import type { WrittenFiles } from '../../wire/stack';
import type { StoreSite } from '../../wire/store-site';
import { control, isRunning, lastLog } from '../engine/containers';
import { pruneSidecarImages } from '../image/prune';
import type { ComposeProject } from '../project/files';
import { sharingWarnings } from '../project/private-mounts';
import { BringUp } from './bring-up';
import { watchContainerFiles } from './container-files';
import { provideImages, provideOwnImages, removeOldImages } from './images';
import { makeUpOf } from './make-up';
import { ComposeFiles } from './mounts/file-site';
import { PrivateMounts } from './mounts/private-mounts';
import { runOverdueChecks } from './overdue-checks';
import type { PrivateCopy } from './private-copy';
import { noteProviders } from './providers';
import { Reach } from './reach';
import { discard, killServices, removeStrangers } from './discard';
import { removeStack, removeStackFolder } from './removal';
import { StoreSites } from './store-sites';
import type { Switchboard } from './switchboard';
import { apiFor, commandOfService, launchAsService, LOOPBACK_API } from './test-service';
import { StackTrust } from './trust/stack-trust';
import { reported, Watch } from './watch';

export interface ComposeOptions extends StackOptions, ComposeProject {
  /** Runs the test as this service, not on the host. */
  testService?: string;
  /** Services to recreate, with their data, before each execution. */
  recreate: string[];
  /** Recreate every service and volume before each execution. */
  freshStack: boolean;
  allowExternalVolumes: boolean;
  /** Use the stack that `heckler up` left, unless a live run holds it. It then stays running. */
  reuseKept: boolean;
  /** Holds the declared ports for all the stacks of a command, where it can. */
  switchboard?: Switchboard;
  /** Another stack of this command has built and pulled the images. */
  hasImages?: boolean;
  /** Called before anything starts, since even a failure to start may quote a secret. */
  learnSecrets?: (sources: SecretSources) => void;
}

/** On what terms this process has a stack. */
export interface StackTerms {
  /** The container that Heckler runs in, unless that shares the host's network. */
  guest?: string;
  /** An earlier command started it, so it may hold state. */
  inherited: boolean;
  /** See `Stack.mayBeCopied`. */
  mayBeCopied: boolean;
  /** For a kept stack: gives it up, running. */
  release?: () => void;
}

export class ComposeStack implements Stack {
  readonly kind = 'compose';
  readonly sidecars: string[];
  readonly unwrapped: Stack['unwrapped'];
  readonly portsMoved: boolean;
  readonly warnings: string[] = [];
  readonly env: Record<string, string> = {};
  directUrls: Record<string, string> = {};
  readonly addresses: Record<string, string> = {};
  readonly mayBeCopied: boolean;
  buildMs = 0;
  makeUp: Stack['makeUp'] = {};
  api: Stack['api'] = LOOPBACK_API;
  private readonly reach: Reach;
  private readonly trust: StackTrust;
  private readonly bringUp: BringUp;
  private readonly watch: Watch;
  private readonly stores: StoreSites;
  private readonly mounts: PrivateMounts;
  private readonly files: ComposeFiles;
  private started = false;
  private used: boolean;
  private readonly stopping = new AbortController();
  private sidecarsStarted?: Promise<void>;
  private stopped?: Promise<void>;

  constructor(
    private readonly copy: PrivateCopy,
    private readonly options: ComposeOptions,
    private readonly terms: StackTerms,
  ) {
    const { members } = copy.wrapping;
    this.sidecars = members.filter(({ sidecar }) => sidecar).map(({ name }) => name);
    this.unwrapped = members.flatMap(({ service, unwrappable: reason }) =>
      reason ? [{ service, reason }] : [],
    );
    this.portsMoved = options.freePorts && !options.switchboard;
    this.mayBeCopied = terms.mayBeCopied;
    this.used = terms.inherited;
    this.reach = new Reach(copy.engine, terms.guest, options.freePorts);
    this.stores = new StoreSites(copy, options.signal);
    this.mounts = new PrivateMounts(copy, options);
    this.files = new ComposeFiles(copy, options.testService);
    this.trust = new StackTrust(copy, options);
    this.bringUp = new BringUp(copy, this.reach, this.trust, this.warn, options.progress);
    this.watch = new Watch(copy, this.bringUp.readiness.lasting, this.warn);
  }

  get extendedFiles(): string[] {
    return this.trust.extendedFiles;
  }

  get bus(): Bus {
    if (!this.bringUp.bus) throw new Error('The stack has not started.');
    return this.bringUp.bus;
  }

  get isKept(): boolean {
    return this.terms.release !== undefined;
  }

  /** Cleans up if it fails, and keeps the first error. */
  async start(): Promise<this> {
    const { copy, options } = this;
    const { model, members, mounts } = copy.wrapping;
    const { testService, progress } = options;
    const services = [...new Set(members.map(({ service }) => service))];
    const withTest = testService ? [...services, testService] : services;
    try {
      sharingWarnings(model, withTest, mounts, options.root).forEach(this.warn);
      copy.writeOverride();
      noteProviders(copy);
      if (!options.hasImages) await this.building(() => provideOwnImages(copy, options));
      if (this.terms.inherited) await this.mounts.dropEdited();
      await this.mounts.provide();
      // A new stack's sidecars start while the app is being built.
      if (!this.terms.inherited) this.startSidecars().catch(() => {});
      if (!options.hasImages) await this.building(() => provideImages(copy, withTest, options));
      this.makeUp = await makeUpOf(copy, withTest, options.root);
      this.trust.search(withTest, this.terms.guest);
      if (this.terms.inherited) await removeStrangers(copy);
      progress(
        `${this.terms.inherited ? 'Updating the kept' : 'Starting a private'} stack: ${services.join(', ')}`,
      );
      await this.startSidecars();
      await options.attendOutside?.((await this.bringUp.connect()).bus, this.isOwn);
      await this.inTime((limit) => this.bringUp.services(limit));
      await this.takeStock();
      if (testService) this.api = await apiFor(copy, testService, this.reach);
      this.started = true;
      return this;
    } catch (error) {
      // Cut short, Compose could leave a container that the engine does not list yet.
      await this.sidecarsStarted?.catch(() => {});
      await this.stop().catch(() => {});
      options.signal.throwIfAborted();
      throw error;
    }
  }

  launchTest(command: string[], env: Record<string, string>, options?: LaunchOptions): Launch {
    const { testService } = this.options;
    return testService
      ? launchAsService(this.copy, testService, command, env, options)
      : this.trust.redirect({ command, env: { ...this.env, ...env } });
  }

  storeSites(isServer: (program: string) => boolean): Promise<StoreSite[]> {
    return this.stores.find(isServer);
  }

  startFileAgent(stores: StoreData[]): Promise<FileAgentProcess | null> {
    return this.files.start(stores);
  }

  watchContainerFiles(skipped: string[]): Promise<() => Promise<WrittenFiles[]>> {
    return watchContainerFiles(this.copy, skipped, this.options.signal);
  }

  divergedMounts(): Promise<string[]> {
    return this.mounts.diverged();
  }

  async testServiceCommand(): Promise<{ entrypoint: string[]; command: string[] } | undefined> {
    const { testService } = this.options;
    return testService === undefined ? undefined : commandOfService(this.copy, testService);
  }

  async prepare({ afterTrouble, afresh }: Parameters<Stack['prepare']>[0]): Promise<void> {
    const { freshStack, recreate } = this.options;
    const chosen = freshStack || afresh ? Object.keys(this.copy.wrapping.model.services) : recreate;
    const recreating = this.used && chosen.length > 0;
    const suspect = afterTrouble || this.watch.disturbed;
    this.used = true;
    if (recreating) {
      await this.files.releaseThoseOf(chosen);
      await discard(this.copy, this.mounts, chosen);
      await this.mounts.provide();
    }
    if (recreating || suspect) {
      await this.inTime((limit) => this.bringUp.revive(suspect, limit));
      await this.files.stopIfOutdated();
      await this.takeStock();
    }
    this.watch.forget();
  }

  /** A container that is killed on purpose stays down, whatever its restart policy. */
  async kill(name: string): Promise<void> {
    const { engine } = this.copy;
    const container = (await this.copy.containers()).get(name);
    if (!container || !isRunning(container)) return;
    this.watch.excuse(container.Id);
    await control(engine, container.Id, 'kill');
    await engine.ask((client) => client.getContainer(container.Id).wait());
  }

  async startAgain(name: string): Promise<void> {
    const container = (await this.copy.containers()).get(name);
    if (container) await control(this.copy.engine, container.Id, 'start');
    const members = this.copy.wrapping.members.filter((member) => member.name === name);
    await this.inTime((limit) => this.bringUp.readiness.waitFor(members, limit));
  }

  events(): Promise<StackEvents> {
    return this.watch.collect();
  }

  stop(): Promise<void> {
    return (this.stopped ??= this.tearDown());
  }

  private readonly warn = (sentence: string): void => {
    if (!this.warnings.includes(sentence)) this.warnings.push(sentence);
  };

  private readonly isOwn = async (address: string): Promise<boolean> =>
    [...(await this.copy.containers()).values()]
      .flatMap(({ NetworkSettings }) => Object.values(NetworkSettings.Networks))
      .some(({ IPAddress, GlobalIPv6Address }) => [IPAddress, GlobalIPv6Address].includes(address));

  private async building(work: () => Promise<void>): Promise<void> {
    const startedAt = performance.now();
    await work();
    this.buildMs += performance.now() - startedAt;
  }

  private startSidecars(): Promise<void> {
    const { freePorts } = this.options;
    this.sidecarsStarted ??= this.inTime((limit) => this.bringUp.sidecars(freePorts, limit));
    return this.sidecarsStarted;
  }

  private async inTime(work: (limit: AbortSignal) => Promise<void>): Promise<void> {
    const { signal, startTimeoutMs } = this.options;
    const late = new AbortController();
    const timer = setTimeout(() => late.abort(), startTimeoutMs);
    const done = new AbortController();
    if (this.copy.wrapping.engine?.isPodman)
      runOverdueChecks(this.copy, done.signal).catch(() => {});
    try {
      await work(AbortSignal.any([signal, this.stopping.signal, late.signal]));
    } finally {
      done.abort();
      clearTimeout(timer);
      signal.throwIfAborted();
    }
  }

  /** Reads what a start can change: ports, addresses, and what the sidecars have to say. */
  private async takeStock(): Promise<void> {
    const { members, project } = this.copy.wrapping;
    const containers = await this.watch.reset();
    const direct = (this.directUrls = await this.reach.urls(members, containers));
    const urls = this.options.switchboard?.connect(project, direct) ?? direct;
    Object.assign(this.env, this.copy.env, urls);
    for (const address of Object.keys(this.addresses)) delete this.addresses[address];
    for (const { name, service, sidecar } of members) {
      const container = containers.get(sidecar ?? name);
      if (!container) continue;
      if (sidecar) {
        reported(await lastLog(this.copy.engine, container), 'warning').forEach(this.warn);
        continue;
      }
      for (const network of Object.values(container.NetworkSettings.Networks)) {
        for (const address of [network.IPAddress, network.GlobalIPv6Address]) {
          if (address) this.addresses[address] = service;
        }
      }
    }
  }

  private async tearDown(): Promise<void> {
    const { engine, wrapping } = this.copy;
    const { release, inherited } = this.terms;
    const isRemoved = !release || !(inherited || this.started);
    this.stopping.abort();
    this.watch.close();
    this.stores.close();
    this.trust.close();
    try {
      // Removing its copies can outlast the engine's time to answer, and the rest must still go.
      await this.files.stop().catch(() => {});
      if (isRemoved) await killServices(this.copy).catch(() => {});
      await this.bringUp.bus?.close();
      await this.reach.close();
      await this.api.relay?.close();
      if (isRemoved) {
        await removeStack(engine, wrapping.project);
        await removeStackFolder(wrapping.folder, this.options.progress);
      }
      if (this.options.hasImages) return;
      await removeOldImages(engine, this.options.root);
      await pruneSidecarImages(engine, wrapping.sidecarImage);
    } finally {
      release?.();
    }
  }
}
