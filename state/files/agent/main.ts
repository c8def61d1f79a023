// The file agent: a process beside the stack's files, which answers the controller on its standard streams.
import { createInterface } from 'node:readline';
import { messageOf } from '../../../wire/errors';
import type { AgentReply, AgentRequest, AgentSettings } from '../protocol';
import { AgentSession } from './session';

async function serve(): Promise<void> {
  let session: AgentSession | undefined;
  const perform = async ({ call, args }: AgentRequest): Promise<unknown> => {
    if (call === 'start') return void (session = new AgentSession(args[0] as AgentSettings));
    if (!session) throw new Error('the agent has not started');
    return Reflect.apply(session[call], session, args);
  };
  // With the controller gone there is nobody to answer, but still something to tidy up.
  process.stdout.on('error', () => {});
  for await (const line of createInterface({ input: process.stdin })) {
    const reply: AgentReply = await perform(JSON.parse(line)).then(
      (result) => ({ result }),
      (error) => ({ error: messageOf(error) }),
    );
    process.stdout.write(`${JSON.stringify(reply)}\n`);
  }
  await session?.close();
}

void serve();
