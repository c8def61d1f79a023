import { findStore, joinCopies, STORE_KINDS, type WatchedStore } from '../../../state';
import { messageOf } from '../../../wire/errors';
import type { Redactor } from '../../../wire/redaction';
import type { Stack } from '../../../wire/stack';
import { NOT_READ, stateBlindSpots } from '../../analysis/state/blind-spots';
import { stateChangesOf } from '../../analysis/state/changes';
import type { Recording, Traffic } from '../../model/recording';
import type { Context } from '../context';
import { Fronts } from './fronts';
import { leftHeld } from './held';
import { Looks } from './looks';
import { PromptedWrites } from './prompted-writes';

type StoresRead = Pick<Recording, 'stateChanges' | 'storesRead' | 'troubles'>;

/** The stores of one stack: which there are, what changes in them, and what is out of sight. */
export class Stores {
  readable: WatchedStore[] = [];
  readonly fronts = new Fronts();
  readonly prompted = new PromptedWrites();
  private hasSeenFault = false;
  private readonly found: string[] = [];
  private readonly said = new Set<string>();
  private looks: Looks | null = null;
  private hasBeenRead = false;

  constructor(
    private readonly stack: Stack,
    private readonly context: Context,
    private readonly redactor: Redactor,
  ) {}

  get areWatched(): boolean {
    return this.looks !== null;
  }

  async find(): Promise<void> {
    await this.stack.bus.subscribe('notices', (notice) => this.looks?.receive(notice));
    const sites = await this.stack.storeSites(() => true);
    for (const found of await Promise.all(sites.map(findStore))) {
      if (found?.type === 'unreadable') this.giveUpOn(found.service, found.reason);
      if (found?.type !== 'store') continue;
      const { service, whyShared } = found.store;
      this.found.push(service);
      this.readable.push(found.store);
      if (whyShared) this.say(`${service} is left alone, and only read, because ${whyShared}.`);
    }
  }

  /** Call this once the app is ready, since it may be the app that makes its servers a set. */
  async joinCopies(): Promise<void> {
    this.readable = await joinCopies(this.readable);
  }

  /** One that cannot be read is given up at first. Later, its next look spoils the execution. */
  async each(work: (store: WatchedStore) => Promise<void>): Promise<string[]> {
    const failures = new Map<WatchedStore, unknown>();
    await Promise.all(
      this.readable.map((store) => work(store).catch((error) => failures.set(store, error))),
    );
    return this.troublesOf(failures);
  }

  /** Follows the changes from now until `read`. */
  watch(execution: string): void {
    if (this.readable.length === 0) return;
    this.looks = new Looks(this.readable, this.stack.bus, execution, this.fronts.services);
  }

  async read(seen: Traffic): Promise<StoresRead> {
    const { looks: watching, redactor } = this;
    this.looks = null;
    if (!watching) return { troubles: [] };
    const { looks, failures } = await watching.finish();
    this.fronts.learn(this.readable, seen);
    const traffic = this.fronts.bypassed(seen);
    this.prompted.note(traffic);
    this.hasSeenFault ||= seen.records.some(({ fault }) => fault);
    const held = await Promise.all(
      this.readable.map((store) =>
        leftHeld(store, traffic, !this.hasSeenFault).catch(
          (error) => (failures.set(store, error), []),
        ),
      ),
    );
    const troubles = await this.troublesOf(failures);
    this.hasBeenRead = true;
    redactor.learn(looks.flatMap(({ rows }) => rows.map(({ before, after }) => [before, after])));
    const storesRead = [...this.readable.map(({ service }) => service), ...this.fronts.services];
    const changes = stateChangesOf(looks, traffic, (key) => redactor.firstPass.text(key));
    const stateChanges = [...changes, ...held.flat()].filter(({ store }) =>
      storesRead.includes(store),
    );
    return { stateChanges, storesRead, troubles };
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

  /** Once outcomes rest on a store, going on without it would hide what it holds. */
  private async troublesOf(failures: Map<WatchedStore, unknown>): Promise<string[]> {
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
    this.found.push(service);
    this.say(`The store in ${service} is not read: ${reason.replace(/\.$/, '')}. ${NOT_READ}`);
  }
}
