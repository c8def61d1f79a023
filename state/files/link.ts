import { createInterface } from 'node:readline';
import type { FileAgentProcess } from '../../wire/file-site';
import type { AgentCalls, AgentReply, AgentSettings } from './protocol';

/** Long enough to copy the largest volumes that are read. */
const ANSWER_LIMIT_MS = 600_000;

type Result<Call extends keyof AgentCalls> = Awaited<ReturnType<AgentCalls[Call]>>;

/** The controller's end of the file agent, which ends whenever the stack's volumes are replaced. */
export class AgentLink {
  /** Counts the agents that have been started. */
  generation = 0;
  private agent: FileAgentProcess | null = null;
  private starting: Promise<boolean> | null = null;
  private waiting: ((reply: AgentReply) => void)[] = [];

  constructor(
    private readonly launch: () => Promise<FileAgentProcess | null>,
    private readonly settings: Pick<AgentSettings, 'restores' | 'allowed'>,
  ) {}

  get isRunning(): boolean {
    return this.agent?.input.writable ?? false;
  }

  get isSharedWithTest(): boolean {
    return this.agent?.isSharedWithTest ?? false;
  }

  /** Resolves to false if the stack keeps no files. */
  start(): Promise<boolean> {
    if (this.isRunning && !this.starting) return Promise.resolve(true);
    return (this.starting ??= this.startAgent().finally(() => (this.starting = null)));
  }

  /** The agent answers in the order of the calls. */
  call<Call extends keyof AgentCalls>(
    call: Call,
    ...args: Parameters<AgentCalls[Call]>
  ): Promise<Result<Call>> {
    return new Promise((resolve, reject) => {
      if (!this.isRunning) throw new Error('its reader has ended');
      const late = new Error(`it did not answer within ${ANSWER_LIMIT_MS / 1000} s`);
      const timer = setTimeout(() => reject(late), ANSWER_LIMIT_MS).unref();
      this.waiting.push((reply) => {
        clearTimeout(timer);
        if ('error' in reply) reject(new Error(reply.error));
        else resolve(reply.result as Result<Call>);
      });
      this.agent?.input.write(`${JSON.stringify({ call, args })}\n`);
    });
  }

  private async startAgent(): Promise<boolean> {
    const agent = await this.launch();
    if (!agent) return false;
    const waiting: typeof this.waiting = (this.waiting = []);
    this.agent = agent;
    this.generation++;
    agent.input.on('error', () => {});
    createInterface({ input: agent.output })
      .on('line', (line) => waiting.shift()?.(JSON.parse(line)))
      .on('close', () => {
        if (this.agent === agent) this.agent = null;
        for (const answer of waiting.splice(0)) answer({ error: 'its reader has ended' });
      });
    try {
      await this.call('start', { ...this.settings, roots: agent.roots, shared: agent.shared });
      return true;
    } catch (error) {
      await agent.stop();
      throw error;
    }
  }
}
