import { z } from 'zod';
import { PROTOCOLS } from '../../../wire/protocols';
import { recordAnswer } from '../../app/decisions/answer';
import { recordNote } from '../../app/decisions/note';
import { undecide } from '../../app/decisions/reconsider';
import { openRun } from '../../app/judged-runs';
import type { Reporter } from '../../app/run/publish';
import { replay } from '../../app/run/replay';
import { runTest } from '../../app/run/run';
import { explain } from '../../app/show';
import { summarise } from '../../app/summarise';
import { HARMS } from '../../model/difference';
import type { Invocation } from '../../model/invocation';
import { PROJECT_KINDS } from '../../model/project-question';
import type { CommandScope } from '../../runtime/context';
import { writeCiReports } from '../ci';
import { commaList } from '../text/comma-list';
import { notedDocument, versioned } from '../text/documents';
import { reportLastRun } from '../view/report';
import { briefDecided, briefExplanation, briefOf, briefQuestions } from './brief';

interface ToolScope extends CommandScope {
  /** The name that the agent gave. */
  client: string;
}

export interface Tool {
  description: string;
  input: z.ZodObject;
  readOnly?: boolean;
  handle(input: unknown, scope: ToolScope): object | Promise<object>;
}

function tool<Shape extends z.ZodRawShape>(
  about: { description: string; readOnly?: boolean },
  shape: Shape,
  handle: (input: z.infer<z.ZodObject<Shape>>, scope: ToolScope) => object | Promise<object>,
): Tool {
  const input = z.strictObject(shape);
  return { ...about, input, handle: (given, scope) => handle(input.parse(given), scope) };
}

/** An option that was not given must not override the config file. */
function invocationOf(options: Record<string, unknown>): Invocation {
  const given = Object.entries(options).filter(([, value]) => value !== undefined);
  return { flags: Object.fromEntries(given) };
}

/** As on the command line, one item may name several, with commas between them. */
const itemsOf = (given?: string[]): string[] | undefined => given && commaList(given.join());

// Standard output belongs to the protocol.
const report: Reporter = (result, files) =>
  writeCiReports(result, files, (line) => process.stderr.write(`${line}\n`));

const words = z.string().min(1);
const list = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(words).min(1).optional().describe(description);

/** By name. Each does what the CLI's command of that name does. */
export const TOOLS: Record<string, Tool> = {
  run: tool(
    {
      description:
        'Run each end-to-end test once for each way that its calls can fail. It needs only `test`, such as ["npm", "test"]. Returns the status, findings and open questions. Takes minutes and reports progress; results in which nothing has changed are reused.',
    },
    {
      test: list('The test command and its arguments. Default: `test` in heckler.yaml'),
      faults: list('Fault kinds, in place of the defaults'),
      protocols: list(`Fault only these of ${PROTOCOLS.join(', ')}`),
      services: list('Fault only calls to these services'),
      operation: words.optional().describe('Fault only operations that match this glob'),
      maxFaults: z
        .union([z.int().min(1), z.literal('all')])
        .optional()
        .describe('The most faults in one execution. Default: 1'),
      changed: z
        .boolean()
        .optional()
        .describe('Search only new and changed calls, which is narrower'),
      maxExecutions: z.int().min(1).optional(),
      maxTime: words.optional().describe('Stop after this long, such as 5m'),
      reset: words
        .optional()
        .describe('A shell command to run before each execution, in place of restoring the stores'),
      workers: z.union([z.int().min(1), z.literal('auto')]).optional(),
      mode: z.enum(['auto', 'compose', 'local']).optional(),
    },
    async ({ faults, protocols, services, operation, ...same }, scope) => {
      const invocation = invocationOf({
        ...same,
        faults: itemsOf(faults),
        protocols: itemsOf(protocols),
        services: itemsOf(services),
        operations: operation && [operation],
      });
      return briefOf(await runTest(scope, { invocation, report }));
    },
  ),

  questions: tool(
    {
      description:
        'The first open questions of the last run; `leftOut` counts the rest. Put its `offer`, if any, to the user first; then those of the kinds `records` and `blind-spot`, together; then each `outcome`, worst first.',
      readOnly: true,
    },
    { skip: z.int().min(0).optional().describe('Leave out this many from the start') },
    ({ skip }, { root }) => versioned(briefQuestions(openRun(root).result, skip)),
  ),

  show: tool(
    { description: 'The evidence for one question or execution.', readOnly: true },
    { id: words },
    ({ id }, { root }) => versioned(briefExplanation(explain(root, id))),
  ),

  decide: tool(
    {
      description:
        "Record the user's answer to a question, to an `offer` (give `harm` in place of `question`), to all open records or blind spots (give `kind`), or in place of an earlier decision. Call it only after the user has answered; never answer for them. The record names you as the agent.",
    },
    {
      question: words.optional().describe('The id of a question, or of a decision to change'),
      harm: z.enum(HARMS).optional().describe('Answer for every outcome of this harm'),
      kind: z.enum(PROJECT_KINDS).optional().describe('Answer every open question of this kind'),
      service: words.optional().describe('With `harm`: only faults on calls to this service'),
      operation: words.optional().describe('With `harm`: only faults on operations like this'),
      answer: z.enum(['allow', 'forbid']),
      reason: words.describe("The user's reason, in their words"),
      by: words.optional().describe("The user's name. Default: their git name"),
      change: z.enum(['app', 'test', 'both']).optional().describe('What must change'),
      only: list('Answer for these fault kinds; the rest of the question stays open'),
      call: words.optional().describe('Answer only for calls whose description contains this'),
    },
    (input, { root, client }) => {
      const decided = recordAnswer(root, { ...input, only: itemsOf(input.only), agent: client });
      return versioned(briefDecided(decided));
    },
  ),

  undecide: tool(
    {
      description:
        'Take a decision back, so that its outcome is a question again. Only when the user asks for it.',
    },
    { decision: words },
    ({ decision }, { root }) => versioned(briefDecided(undecide(root, decision))),
  ),

  replay: tool(
    { description: 'After a change, run the retained cases again. Reports progress.' },
    {
      cases: list('Case or execution ids. Default: all retained cases'),
      mode: z.enum(['auto', 'compose', 'local']).optional(),
    },
    async ({ cases = [], ...options }, scope) =>
      briefOf(await replay(scope, { ids: cases, invocation: invocationOf(options), report })),
  ),

  note: tool(
    {
      description:
        "Record for the summary what only you know: the user's request, an assumption that you made, or a change to the app or the test (say which).",
    },
    { kind: z.enum(['request', 'assumption', 'change']), text: words },
    (input, { root }) => versioned(notedDocument(recordNote(root, input))),
  ),

  summary: tool(
    {
      description:
        'The closing summary: the request beside the refined requirements, decisions, changes, results, and what stays outside the bound. Runs the ordinary test suite if one is configured.',
    },
    {},
    (_input, scope) => summarise(scope, { flags: {} }, { runSuite: true }),
  ),

  report: tool(
    { description: 'Write the last run as one HTML file, and return its path.' },
    { out: words.optional().describe('The file to write') },
    ({ out }, { root }) => versioned(reportLastRun(root, out)),
  ),
};
