import { lookup } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Bus } from '../../../wire/bus';
import type { BlindSpot } from '../../../wire/call';
import {
  allowsAddress,
  hostAndPort,
  isAllowed,
  type OutsideMessage,
  type OutsideReply,
  type OutsideVerdict,
} from '../../../wire/outside';
import type { Reached, Stack } from '../../../wire/stack';
import { sendsSecond } from '../../analysis/search/plan';
import type { Plan } from '../../model/plan';
import type { Recording } from '../../model/recording';
import type { SuiteTest } from '../../model/suite';
import type { Context } from '../context';
import { readRequest } from './matching';
import { keyOf, type OutsideLog, scopeOf, type SentRequest, type TestScope } from './outside-log';
import { TestConnections } from './test-connections';
import { Playback } from './playback';

/** Another stack's request may still be on its way. A reply that never ends is no answer. */
const REPLY_PATIENCE_MS = 5000;

type IsOwn = (address: string) => Promise<boolean>;
type Asked<Type> = Extract<OutsideMessage, { type: Type }>;

const PAST_PROXIES = 'an address that is no placeholder, and so leads past the proxies';
const BY_TEST = 'the test itself connects to it, and passes no proxy';

interface TestRun {
  scope: TestScope;
  isHealthy: boolean;
  /** See `PlaybackTerms`. */
  isPair?: boolean;
  /** Its requests come with no execution armed. */
  isListing?: boolean;
  unanswered: BlindSpot[];
}

/** Tells the sidecars of one stack what to do with each call that leaves it. */
export class OutsideDesk {
  /** Of a stack that cannot hold calls back. */
  watch: Stack['watchOutside'];
  readonly testConnections = new TestConnections();
  /** Whether any call has been about to leave the stack. */
  hasBeenAsked = false;
  private isOwn?: IsOwn;
  private readonly isFirstStack: boolean;
  private readonly allowed: string[];
  private readonly awaited = new Map<string, (reply: OutsideReply | null) => void>();
  /** By the ticket of each request of the current run. */
  private readonly onGivenUp = new Map<string, () => void>();
  private run?: TestRun;
  /** By execution. Sidecars are armed one by one, so a call between executions can come in one. */
  private readonly playbacks = new Map<string | undefined, Playback>();
  private hasFaulted = false;

  constructor(
    private readonly log: OutsideLog,
    private readonly context: Context,
  ) {
    this.isFirstStack = log.addStack();
    this.allowed = context.config.allowOutside;
  }

  /** See `StackOptions.attendOutside`. */
  readonly attend = async (bus: Bus, isOwn: IsOwn): Promise<void> => {
    this.isOwn = isOwn;
    await bus.subscribe('outside', (message) => {
      const { ticket } = message;
      if (message.type === 'reply') return this.awaited.get(ticket)?.(message.reply);
      if (message.type === 'given-up') return this.onGivenUp.get(ticket)?.();
      this.hasBeenAsked ||= message.type === 'request' || message.type === 'unrecordable';
      void this.verdictOn(message, isOwn)
        .catch((): OutsideVerdict => ({ type: 'refuse' }))
        .then((verdict) => bus.publish('outside-verdicts', { ticket, verdict }));
    });
    bus.publish('orders', { type: 'new-command' });
  };

  /** Makes one run of the test, unless the app has shown that it must not be run again. */
  async record(
    plan: Plan,
    test: SuiteTest | undefined,
    record: () => Promise<Recording>,
  ): Promise<Recording> {
    const { log, context } = this;
    const isHealthy = plan.length === 0;
    const isPair = plan.some(({ kind }) => sendsSecond(kind));
    const run = { scope: scopeOf(context.config.test, test), isHealthy, isPair, unanswered: [] };
    if (!this.hasFaulted) log.refuseIfNeeded();
    this.hasFaulted ||= !isHealthy;
    const stopWatching = this.watch?.(isHealthy && log.isDue(run.scope));
    let reached: Reached[] = [];
    const recording = await this.during(run, record).finally(() => {
      reached = stopWatching?.() ?? [];
    });
    await this.refuseReached(reached, PAST_PROXIES);
    for (const { outside, protocol, to } of [...recording.records, ...recording.sightings]) {
      if (outside && protocol === 'smtp' && !isAllowed(this.allowed, to)) log.spared.add(to);
    }
    if (isHealthy && recording.test?.code === 0) log.notePassed(run.scope);
    if (!this.hasFaulted) log.refuseIfNeeded();
    return { ...recording, blindSpots: [...recording.blindSpots, ...run.unanswered] };
  }

  /** Listing a suite runs the rest of its command, such as a script that seeds, for the first time. */
  list<Listed>(list: () => Promise<Listed>): Promise<Listed> {
    const scope = scopeOf(this.context.config.test);
    return this.during({ scope, isHealthy: true, isListing: true, unanswered: [] }, list);
  }

  private async during<Result>(run: TestRun, work: () => Promise<Result>): Promise<Result> {
    this.run = run;
    this.playbacks.clear();
    this.onGivenUp.clear();
    let byTest: Reached[] = [];
    const result = await work().finally(() => {
      this.run = undefined;
      byTest = this.testConnections.take();
    });
    const areOwn = await Promise.all(byTest.map(({ address }) => this.isOwn?.(address)));
    await this.refuseReached(
      byTest.filter((_, at) => !areOwn[at]),
      BY_TEST,
    );
    return result;
  }

  /** These calls have been made already, so even under a fault only stopping can keep them few. */
  private async refuseReached(reached: Reached[], how: string): Promise<void> {
    for (const { to, address } of reached) {
      if (isAllowed(this.allowed, to)) continue;
      if (await allowsAddress(this.allowed, address, hostAndPort(to).port, lookup)) continue;
      this.log.needed.set(to, how);
    }
    if (reached.length > 0) this.log.refuseIfNeeded();
  }

  private async verdictOn(
    question: Exclude<OutsideMessage, { type: 'reply' | 'given-up' }>,
    isOwn: IsOwn,
  ): Promise<OutsideVerdict> {
    if (question.type === 'request') return this.onRequest(question);
    if (question.type === 'unrecordable') return this.onUnrecordable(question);
    if (question.type === 'own')
      return { type: (await isOwn(question.address)) ? 'send' : 'refuse' };
    return { type: 'terms', allowed: this.allowed };
  }

  private async onRequest(asked: Asked<'request'>): Promise<OutsideVerdict> {
    const { request, execution, faulted, ticket, service } = asked;
    const { log } = this;
    const run = execution !== undefined || this.run?.isListing ? this.run : undefined;
    const scope = run?.scope;
    const isDue = !faulted && (run?.isHealthy ?? true) && log.isDue(scope);
    const playback =
      this.playbacks.get(execution) ?? new Playback(log.sent, execution !== undefined && !isDue);
    this.playbacks.set(execution, playback);
    const read = readRequest(request);
    const found = playback.find(read, { scope, isDue, faulted, isPair: run?.isPair });
    if (!found && isDue) {
      const reply = new Promise<OutsideReply | null>((keep) => this.awaited.set(ticket, keep));
      const usedBy = new Set([keyOf(scope)]);
      const sent: SentRequest = {
        ...read,
        to: request.to,
        scope,
        reply,
        usedBy,
        varying: new Set(),
      };
      log.sent.push(sent);
      playback.noteSent(sent);
      this.onGivenUp.set(ticket, () => playback.noteGivenUp(sent));
      return { type: 'send' };
    }
    if (found) this.onGivenUp.set(ticket, () => playback.noteGivenUp(found));
    log.spared.add(request.to);
    if (!faulted) found?.usedBy.add(keyOf(scope));
    const reply =
      found && (await Promise.race([found.reply, sleep(REPLY_PATIENCE_MS, null, { ref: false })]));
    if (found && reply) {
      return { type: 'answer', reply: playback.answer(request, read, found, reply) };
    }
    const reason = `no recorded answer to ${read.name}, which was not sent`;
    this.noteRefused(run, service, request.to, reason);
    return { type: 'refuse' };
  }

  private onUnrecordable({ service, to, what }: Asked<'unrecordable'>): OutsideVerdict {
    const { log, run, hasFaulted, isFirstStack } = this;
    if (!hasFaulted) log.needed.set(to, what);
    if (isFirstStack && !hasFaulted && log.isDue(run?.scope)) return { type: 'send' };
    this.noteRefused(run, service, to, `a connection was cut, as Heckler cannot record ${what}`);
    return { type: 'refuse' };
  }

  private noteRefused(run: TestRun | undefined, from: string, to: string, reason: string): void {
    const isKnown = run?.unanswered.some((spot) => spot.to === to && spot.reason === reason);
    if (!isKnown) run?.unanswered.push({ from, to, reason, outside: true });
  }
}
