import { findStore, joinCopies, STORE_KINDS, type FollowedStore } from '../../../state';
import { messageOf } from '../../../wire/errors';
import { FILE_STORE, isInFiles, type StoreData } from '../../../wire/file-site';
import type { Redactor } from '../../../wire/redaction';
import type { Stack } from '../../../wire/stack';
import { NOT_READ, stateBlindSpots } from '../../analysis/state/blind-spots';
import { stateChangesOf } from '../../analysis/state/changes';
import { UnreadStores } from '../../analysis/state/unread-stores';
import type { WaitingMessage } from '../../model/late-work';
import type { Recording, Traffic } from '../../model/recording';
import type { Context } from '../context';
import { ContainerFiles } from './container-files';
import { Files } from './files';
import { Fronts } from './fronts';
import { leftHeld } from './held';
import { Looks } from './looks';
import { PromptedWrites } from './prompted-writes';
import { withQueueRecords } from './queue-records';

type StoresRead = Pick<Recording, 'stateChanges' | 'storesRead' | 'troubles' | 'untried'> &
  Partial<Pick<Recording, 'blindSpots'>>;

/** The stores of one stack: which there are, what changes in them, and what is out of sight. */
export class Stores {
  readable: FollowedStore[] = [];
  readonly fronts = new Fronts();
  readonly prompted = new PromptedWrites();
  private readonly unread = new UnreadStores();
  private readonly files: Files;
  private readonly containerFiles: ContainerFiles;
  private readonly found: string[] = [];
  private readonly said = new Set<string>();
  private looks: Looks | null = null;
  private hasBeenRead = false;

  constructor(
    private readonly stack: Stack,
    private readonly context: Context,
    private readonly redactor: Redactor,
  ) {
    this.files = new Files(stack, context.config);
    this.containerFiles = new ContainerFiles(stack);
  }

  get areWatched(): boolean {
    return this.looks !== null;
  }

  async find(): Promise<void> {
    await this.stack.bus.subscribe('notices', (notice) => this.looks?.receive(notice));
    const sites = await this.stack.storeSites(() => true);
    for (const { service, image = '', programs } of sites)
      this.unread.noteService(service, [image, ...programs]);
    const data: StoreData[] = [];
    for (const found of await Promise.all(sites.map(findStore))) {
      if (found?.type === 'unreadable') data.push({ service: found.service, paths: null });
      if (found?.type === 'unreadable') this.giveUpOn(found.service, found.reason);
      if (found?.type !== 'store') continue;
      const { service, whyShared } = found.store;
      this.found.push(service);
      this.readable.push(found.store);
      data.push({ service, paths: found.dataPaths });
      if (whyShared)
        this.say(`${service} is not restored between executions, because ${whyShared}.`);
    }
    try {
      this.readable.push(...(await this.files.find(data)));
    } catch (error) {
      this.giveUpOn(FILE_STORE, messageOf(error));
    }
  }

  /** Call this once the app is ready, since it may be the app that makes its servers a set. */
  async joinCopies(): Promise<void> {
    this.readable = await joinCopies(this.readable);
  }

  /** One that cannot be read is given up at first. Later, its next look spoils the execution. */
  async each(work: (store: FollowedStore) => Promise<void>): Promise<string[]> {
    const failures = new Map<FollowedStore, unknown>();
    await Promise.all(
      this.readable.map((store) => work(store).catch((error) => failures.set(store, error))),
    );
    return this.troublesOf(failures);
  }

  /** Call this before each healthy run of a test. */
  async watchContainers(test: string | undefined): Promise<void> {
    const { recreate, freshStack } = this.context.config;
    if (!freshStack) await this.containerFiles.watch(test, [...this.found, ...recreate]);
  }

  /** Follows the changes from now until `read`. */
  watch(execution: string): void {
    if (this.readable.length === 0) return;
    this.looks = new Looks(this.readable, this.stack.bus, execution, this.fronts.services);
  }

  async read(seen: Traffic): Promise<StoresRead> {
    const { looks: watching, redactor } = this;
    this.looks = null;
    if (!watching) return { troubles: [], untried: await this.untriedIn(seen) };
    const { looks, failures } = await watching.finish();
    this.fronts.learn(this.readable, seen);
    const traffic = this.fronts.bypassed(seen);
    this.prompted.note(traffic);
    const held = await Promise.all(
      this.readable.map((store) =>
        leftHeld(store, traffic).catch((error) => (failures.set(store, error), [])),
      ),
    );
    const troubles = await this.troublesOf(failures);
    this.hasBeenRead = true;
    redactor.learn(looks.flatMap(({ rows }) => rows.map(({ before, after }) => [before, after])));
    const changes = await this.files.account(
      looks,
      stateChangesOf(looks, traffic, (key) => redactor.firstPass.text(key)),
    );
    const inUse = this.readable.filter(({ isDormant }) => !isDormant);
    const storesRead = [...inUse.map(({ service }) => service), ...this.fronts.services];
    const ofQueues = (seen.trail?.queueRecords ?? []).map((it) => ({
      ...it,
      store: this.fronts.storeAt(it.store),
    }));
    const marked = withQueueRecords(changes, looks, ofQueues);
    const stateChanges = [...marked, ...held.flat()].filter(({ store }) =>
      storesRead.includes(store),
    );
    return {
      stateChanges,
      storesRead,
      troubles,
      blindSpots: traffic.blindSpots,
      untried: await this.untriedIn(traffic),
    };
  }

  /** Resolves to whether a delayed job was made due. One that was not is still waiting at the end. */
  async hasten({ lead, terms }: WaitingMessage): Promise<boolean> {
    const store = this.readable.find(({ service }) => service === this.fronts.storeAt(lead.to));
    return (await store?.hasten?.(terms.hastening ?? []).catch(() => false)) ?? false;
  }

  /** Sentences for the user, given a healthy run. */
  notices(healthy: Traffic): string[] {
    const protocols = STORE_KINDS.map(({ protocol }) => protocol);
    return [...this.said, ...stateBlindSpots(this.fronts.bypassed(healthy), protocols, this.found)];
  }

  /** Tells the user at once, and again beside the result. */
  say(sentence: string): void {
    const text = this.redactor.text(sentence);
    if (!this.said.has(text)) this.context.emit({ type: 'warning', text });
    this.said.add(text);
  }

  async close(): Promise<void> {
    await Promise.allSettled(this.readable.splice(0).map((store) => store.close()));
  }

  /** The state that one execution may leave to the next, unseen. */
  private async untriedIn({ records }: Traffic): Promise<Recording['untried']> {
    const { recreate, freshStack, reset } = this.context.config;
    const fresh = [...recreate, ...this.readable.map(({ service }) => service)];
    const stale = freshStack || reset ? [] : this.unread.writtenIn(records, fresh);
    return [...this.files.untried, ...stale, ...(await this.containerFiles.read(records))];
  }

  /** Once outcomes rest on a store, going on without it would hide what it holds. */
  private async troublesOf(failures: Map<FollowedStore, unknown>): Promise<string[]> {
    if (this.hasBeenRead) {
      return [...failures].map(
        ([{ service }, error]) => `${service} could not be read: ${messageOf(error)}.`,
      );
    }
    this.readable = this.readable.filter((store) => !failures.has(store));
    for (const [store, error] of failures) {
      this.giveUpOn(store.service, messageOf(error));
      await store.close();
    }
    return [];
  }

  private giveUpOn(service: string, reason: string): void {
    if (isInFiles(service)) return this.say(this.files.giveUpOn(service, reason));
    this.found.push(service);
    this.say(`The store in ${service} is not read: ${reason.replace(/\.$/, '')}. ${NOT_READ}`);
  }
}
