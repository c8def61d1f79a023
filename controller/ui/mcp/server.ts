import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { RequestHandlerExtra } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type {
  CallToolResult,
  ServerNotification,
  ServerRequest,
} from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { version } from '../../../package.json';
import { HecklerError } from '../../../wire/errors';
import type { RunResult } from '../../model/result/run';
import { serveView, type View } from '../view/serve';
import { briefOf } from './brief';
import { runCommand } from './command';
import { AGENT_RULES } from './skill';
import { TOOLS } from './tools';

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

const INSTRUCTIONS = `Heckler shows what happens to the customer when one call inside the app fails.
The loop: note the request, write an end-to-end test, run, explain each question in business terms
with its link from "view", ask the user, record their answer with "decide", change the app or the
test and note which, replay, run again, and end with the summary.
${AGENT_RULES}`;

/** Serves MCP on stdio until the client leaves. */
export async function serveMcp(root: string): Promise<void> {
  const server = new McpServer({ name: 'heckler', version }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, input: inputSchema, readOnly: readOnlyHint = false } = tool;
    server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint } },
      (input, request) =>
        answer(async () => {
          const client = server.server.getClientVersion()?.name ?? 'MCP client';
          const command = { name, ...tool.command(input, client) };
          const printed = await runCommand(root, command, request.signal, progressTo(request));
          return 'prunedPlans' in printed ? briefOf(printed as unknown as RunResult) : printed;
        }),
    );
  }

  let view: Promise<View> | undefined;
  server.registerTool(
    'view',
    {
      description:
        'A link for the user to the live evidence page, where they can also record a decision. It follows runs, so it can be opened before one.',
      inputSchema: { question: z.string().optional().describe('Link to this question') },
    },
    ({ question }) =>
      answer(async () => {
        const { url } = await (view ??= serveView(root, {}));
        const place = question ? `question/${encodeURIComponent(question)}` : '';
        return { url: url.replace('#/', `#/${place}`) };
      }),
  );

  const left = new Promise((resolve) => {
    process.stdin.on('end', resolve);
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, resolve);
  });
  await server.connect(new StdioServerTransport());
  await left;
  // Closing aborts the requests in flight, so a run cleans up as it does on Ctrl-C.
  await server.close();
  await (await view)?.close();
}

async function answer(work: () => Promise<object>): Promise<CallToolResult> {
  const value = await work().catch((error: unknown) => {
    if (!(error instanceof HecklerError)) throw error;
    const { code, message, next, detail } = error;
    return { error: { code, message, next, detail } };
  });
  return {
    content: [{ type: 'text', text: JSON.stringify(value) }],
    isError: 'error' in value && value.error !== undefined,
  };
}

/** Turns lines such as `[3/24] ...` into notifications. */
function progressTo({ _meta, sendNotification }: Request): (line: string) => void {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  return (message) => {
    if (progressToken === undefined || message.trim() === '') return;
    const [, done, total] = /^\[\s*(\d+)\/(\d+)\]/.exec(message) ?? [];
    // MCP requires that progress rises with each notification, also between executions.
    progress = Math.max(Number(done ?? 0), progress + 1 / 1024);
    const params = { progressToken, progress, total: total ? Number(total) : undefined, message };
    // A client that has left needs no progress.
    sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  };
}
