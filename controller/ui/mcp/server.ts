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
import type { CommandScope } from '../../runtime/context';
import { errorDocument, versioned } from '../text/documents';
import { eventText } from '../text/event-text';
import { visibleLine } from '../text/visible-text';
import { serveView, type View } from '../view/serve';
import { AGENT_RULES } from './skill';
import { TOOLS } from './tools';

type Request = RequestHandlerExtra<ServerRequest, ServerNotification>;

const INSTRUCTIONS = `Heckler shows what happens to the customer when one call inside the app fails.
The loop: note the request, and "run" the project's own test command, with no config or set-up. Ask
the user about the "offer" first, then about all records and blind spots together, then about each
outcome, the harm first, with its link from "view".
Record their answers with "decide", change the app or the test and note which, replay, run again, and
end with the summary. Say what "seen" lists as not read.
${AGENT_RULES}`;

/** Serves MCP on stdio until the client leaves. */
export async function serveMcp(root: string): Promise<void> {
  const server = new McpServer({ name: 'heckler', version }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, input: inputSchema, readOnly: readOnlyHint = false } = tool;
    server.registerTool(
      name,
      { description, inputSchema, annotations: { readOnlyHint } },
      (input, request) => {
        const client = server.server.getClientVersion()?.name ?? 'MCP client';
        const scope = { root, signal: request.signal, emit: progressTo(request), client };
        return answer(() => tool.handle(input, scope));
      },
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

async function answer(work: () => object | Promise<object>): Promise<CallToolResult> {
  let value: object;
  try {
    value = await work();
  } catch (error) {
    if (process.env.HECKLER_DEBUG) console.error(error);
    value = versioned(errorDocument(error));
  }
  return {
    content: [{ type: 'text', text: JSON.stringify(value) }],
    isError: 'error' in value && value.error !== undefined,
  };
}

function progressTo({ _meta, sendNotification }: Request): CommandScope['emit'] {
  const progressToken = _meta?.progressToken;
  let progress = 0;
  return (event) => {
    if (progressToken === undefined) return;
    const counts = event.type === 'execution' ? event : undefined;
    // MCP requires that progress rises with each notification, also between executions.
    progress = Math.max(counts?.done ?? 0, progress + 1 / 1024);
    const message = visibleLine(eventText(event));
    const params = { progressToken, progress, total: counts?.total, message };
    // A client that has left needs no progress.
    sendNotification({ method: 'notifications/progress', params }).catch(() => {});
  };
}
