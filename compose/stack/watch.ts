import { setMaxListeners } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { lastLines } from '../../wire/last-lines';
import { LOG_PREFIXES } from '../../wire/sidecar-process';
import { isKillCode, type StackEvents } from '../../wire/stack';
import { unlessRefused } from '../engine/api';
import {
  inspect,
  isRunning,
  isServiceContainer,
  outputOf,
  PROJECT_LABEL,
  SERVICE_LABEL,
  serviceOf,
  type Container,
} from '../engine/containers';
import { BUS, type StackMember } from '../project/layout';
import type { Containers, PrivateCopy } from './private-copy';

const LOG_LINES = 50;
const LOG_CHARACTERS = 16_000;
const EVENT_LAG_LIMIT_MS = 2000;

interface EngineEvent {
  Action: string;
  Actor: { ID: string; Attributes: Record<string, string | undefined> };
}

/** The sentences in a sidecar's log that start with a prefix. */
export function reported(log: string, kind: keyof typeof LOG_PREFIXES): string[] {
  const prefix = LOG_PREFIXES[kind];
  const lines = log.split('\n').filter((line) => line.startsWith(prefix));
  return lines.map((line) => line.slice(prefix.length).trim());
}

/** Follows the engine's events and the containers' logs in the background. */
export class Watch {
  /** Since `reset`, something has stopped, paused or started. */
  disturbed = false;
  private events: StackEvents = { crashes: [], troubles: [], logs: {} };
  /** The app's containers that were running at `reset`, and have not been heard to end. */
  private readonly running = new Map<string, Container>();
  /** Why a container is about to end: lack of memory, or somebody's `docker stop`. */
  private readonly endCauses = new Map<string, 'oom' | 'stop'>();
  /** Services that somebody stopped, and has not started again. */
  private readonly stopped = new Set<string>();
  /** Containers that Heckler has killed, until they are heard to start again. */
  private readonly excused = new Set<string>();
  private readonly followed = new Set<string>();
  private connected = false;
  private readonly closing = new AbortController();

  constructor(
    private readonly copy: PrivateCopy,
    private readonly lasting: Set<string>,
    private readonly warn: (sentence: string) => void,
  ) {
    setMaxListeners(0, this.closing.signal);
  }

  /** Takes the stack as it is now for the normal state. */
  async reset(): Promise<Containers> {
    if (!this.connected) await this.followEvents();
    this.disturbed = false;
    const containers = await this.copy.containers();
    this.running.clear();
    this.endCauses.clear();
    this.stopped.clear();
    this.excused.clear();
    const running = [...containers.values()].filter(isRunning);
    for (const container of running) {
      if (this.member(serviceOf(container))) this.running.set(container.Id, container);
    }
    await Promise.all(running.map((container) => this.followLog(container, { tail: 0 })));
    return containers;
  }

  /** The container's next death is Heckler's doing. */
  excuse(id: string): void {
    this.excused.add(id);
    this.running.delete(id);
  }

  forget(): void {
    this.events = { crashes: [], troubles: [], logs: {} };
  }

  async collect(): Promise<StackEvents> {
    await Promise.all([...this.running.values()].map((container) => this.catchUp(container)));
    const { crashes, troubles, logs } = this.events;
    const lastLogs = Object.entries(logs).map(([name, log]) => [name, lastLines(log, LOG_LINES)]);
    const stops = [...this.stopped].map((name) => `The service ${name} was stopped.`);
    return {
      crashes: [...crashes],
      troubles: [...troubles, ...stops],
      logs: Object.fromEntries(lastLogs),
    };
  }

  close(): void {
    this.closing.abort();
  }

  /**
   * The engine announces an exit only after tidying up, which can outlast the execution that caused
   * it. Inspecting waits for that, so a crash is not blamed on the next execution.
   */
  private async catchUp({ Id, State }: Container): Promise<void> {
    const now = await inspect(this.copy.engine, Id).catch(() => undefined);
    const alive = now && (isRunning(now) || now.State.Status === 'paused');
    if (alive && now.State.StartedAt === State.StartedAt) return;
    const deadline = Date.now() + EVENT_LAG_LIMIT_MS;
    while (this.running.has(Id) && Date.now() < deadline) await sleep(10);
  }

  private member(name: string): StackMember | undefined {
    return this.copy.wrapping.members.find((member) => member.name === name);
  }

  /** How to speak of one of Heckler's own containers. */
  private ownPart(name: string): string | undefined {
    const member = this.copy.wrapping.members.find(({ sidecar }) => sidecar === name);
    return name === BUS ? 'The bus' : member && `The sidecar of ${member.service}`;
  }

  private async followEvents(): Promise<void> {
    // Podman passes an event that has any one of several labels, so only one is given.
    const filters = {
      type: ['container' as const],
      event: ['start', 'kill', 'oom', 'die', 'pause', 'destroy'],
      label: [`${PROJECT_LABEL}=${this.copy.wrapping.project}`],
    };
    const abortSignal = this.closing.signal;
    const input = await this.copy.engine.follow((client) =>
      client.getEvents({ filters, abortSignal }),
    );
    this.connected = true;
    createInterface({ input })
      .on('line', (line) => this.hear(JSON.parse(line) as EngineEvent))
      .on('error', () => {});
    input.on('close', () => {
      this.connected = false;
      this.disturbed = true;
      this.events.troubles.push('The connection to the Docker engine broke.');
    });
  }

  private hear({ Action, Actor: { ID, Attributes } }: EngineEvent): void {
    if (!isServiceContainer(Attributes)) return;
    const name = Attributes[SERVICE_LABEL] ?? '';
    const part = this.ownPart(name);
    const member = this.member(name);
    if (!part && !member) return;
    if (this.excused.has(ID)) {
      if (Action === 'start') this.watchAgain(ID).catch(() => {});
      return;
    }
    this.disturbed = true;
    if (Action === 'oom') this.endCauses.set(ID, 'oom');
    // A reset command may restart a service. That begins with a gentler signal than SIGKILL.
    if (Action === 'kill' && Attributes.signal !== '9') this.endCauses.set(ID, 'stop');
    if (Action === 'start') {
      this.stopped.delete(name);
      this.followAgain(ID).catch(() => {});
    }
    const { troubles } = this.events;
    if (Action === 'pause') troubles.push(`${part ?? `The service ${name}`} was paused.`);
    if (Action !== 'die') return;
    if (member) this.noteExit(member, this.endCauses.get(ID), Attributes.exitCode);
    else troubles.push(`${part} exited with code ${Attributes.exitCode}.`);
    this.endCauses.delete(ID);
    this.running.delete(ID);
  }

  private noteExit({ name, service }: StackMember, cause?: string, code?: string): void {
    if (cause === 'stop') {
      this.stopped.add(name);
      this.lasting.add(name);
      return;
    }
    const { crashes } = this.events;
    const finished = code === '0' && !this.lasting.has(name);
    if (finished || crashes.some((crash) => crash.service === service)) return;
    const reason = cause === 'oom' ? 'was killed for lack of memory' : `exited with code ${code}`;
    crashes.push({ service, reason, killed: cause !== 'oom' && isKillCode(Number(code)) });
  }

  private async watchAgain(id: string): Promise<void> {
    this.excused.delete(id);
    const container = await this.followAgain(id);
    if (container && isRunning(container)) this.running.set(id, container);
  }

  private async followAgain(id: string): Promise<Container | undefined> {
    const container = await inspect(this.copy.engine, id);
    if (!container) return undefined;
    await this.followLog(container, { since: Date.parse(container.State.StartedAt) / 1000 });
    return container;
  }

  private async followLog(
    container: Container,
    from: { tail: 0 } | { since: number },
  ): Promise<void> {
    const life = `${container.Id} ${container.State.StartedAt}`;
    if (this.followed.has(life) || serviceOf(container) === BUS) return;
    this.followed.add(life);
    const options = { stdout: true, stderr: true, abortSignal: this.closing.signal, ...from };
    // Some logging drivers cannot be read back.
    const stream = await this.copy.engine
      .follow((client) => client.getContainer(container.Id).logs({ ...options, follow: true }))
      .catch(unlessRefused);
    const read = async (): Promise<void> => {
      if (!stream) return;
      for await (const text of outputOf(stream, container.Config.Tty)) {
        this.note(serviceOf(container), text);
      }
    };
    read().catch(() => {});
  }

  private note(name: string, text: string): void {
    const { logs, troubles } = this.events;
    const service = this.member(name)?.service;
    if (service) {
      logs[service] = ((logs[service] ?? '') + text).slice(-LOG_CHARACTERS);
      return;
    }
    reported(text, 'warning').forEach(this.warn);
    for (const reason of [...reported(text, 'restart'), ...reported(text, 'error')]) {
      this.disturbed = true;
      troubles.push(`${this.ownPart(name)}: ${reason}`);
    }
  }
}
