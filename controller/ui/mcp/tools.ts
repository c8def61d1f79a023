import { z } from 'zod';
import { PROTOCOLS } from '../../../wire/protocols';
import type { CliCommand } from './command';

/** A tool that one command of the CLI carries out. */
export interface Tool {
  description: string;
  input: z.ZodObject;
  readOnly?: boolean;
  command(input: unknown, client: string): Omit<CliCommand, 'name'>;
}

function tool<Shape extends z.ZodRawShape>(
  about: { description: string; readOnly?: boolean },
  shape: Shape,
  command: (input: z.infer<z.ZodObject<Shape>>, client: string) => Omit<CliCommand, 'name'>,
): Tool {
  const input = z.strictObject(shape);
  return { ...about, input, command: (given, client) => command(input.parse(given), client) };
}

const words = z.string().min(1);
const list = (description: string): z.ZodOptional<z.ZodArray<z.ZodString>> =>
  z.array(words).min(1).optional().describe(description);

/** By the name of the command. */
export const TOOLS: Record<string, Tool> = {
  run: tool(
    {
      description:
        'Run the end-to-end test once for each way that its calls can fail. Returns the status, findings and open questions. Takes minutes and reports progress; a stopped run resumes.',
    },
    {
      test: list('The test command and its arguments. Default: `test` in heckler.yaml'),
      faults: list('Fault kinds. Default: error, reset, timeout, reply-lost'),
      protocols: list(`Fault only these of ${PROTOCOLS.join(', ')}`),
      services: list('Fault only calls to these services'),
      operation: words.optional().describe('Fault only operations that match this glob'),
      maxFaults: z
        .union([z.int().min(1), z.literal('all')])
        .optional()
        .describe('The most faults in one execution. Default: 1'),
      maxExecutions: z.int().min(1).optional(),
      maxTime: words.optional().describe('Stop after this long, such as 5m'),
      reset: words.optional().describe('A shell command to run before each execution'),
      workers: z.int().min(1).optional(),
      mode: z.enum(['auto', 'compose', 'local']).optional(),
    },
    ({ test, services, maxFaults, maxExecutions, maxTime, ...same }) => ({
      operands: test,
      options: {
        ...same,
        service: services,
        'max-faults': maxFaults,
        'max-executions': maxExecutions,
        'max-time': maxTime,
      },
    }),
  ),

  questions: tool(
    { description: 'The open questions of the last run, worst first.', readOnly: true },
    {},
    () => ({}),
  ),

  show: tool(
    { description: 'The evidence for one question or execution.', readOnly: true },
    { id: words },
    ({ id }) => ({ operands: [id] }),
  ),

  decide: tool(
    {
      description:
        "Record the user's answer to a question. Call it only after the user has answered; never answer for them. The record names you as the agent.",
    },
    {
      question: words,
      answer: z.enum(['allow', 'forbid']),
      reason: words.describe("The user's reason, in their words"),
      by: words.optional().describe("The user's name. Default: their git name"),
      change: z.enum(['app', 'test', 'both']).optional().describe('What must change'),
      only: list('Answer for these fault kinds; the rest of the question stays open'),
      call: words.optional().describe('Answer only for calls whose description contains this'),
    },
    ({ question, answer, ...options }, agent) => ({
      operands: [question, answer],
      options: { ...options, agent },
    }),
  ),

  replay: tool(
    { description: 'After a change, run the retained cases again. Reports progress.' },
    {
      cases: list('Case or execution ids. Default: all retained cases'),
      mode: z.enum(['auto', 'compose', 'local']).optional(),
    },
    ({ cases, ...options }) => ({ operands: cases, options }),
  ),

  note: tool(
    {
      description:
        "Record for the summary what only you know: the user's request, an assumption that you made, or a change to the app or the test (say which).",
    },
    { kind: z.enum(['request', 'assumption', 'change']), text: words },
    ({ kind, text }) => ({ operands: [kind, text] }),
  ),

  summary: tool(
    {
      description:
        'The closing summary: the request beside the refined requirements, decisions, changes, results, and what stays outside the bound. Runs the ordinary test suite if one is configured.',
    },
    {},
    () => ({}),
  ),

  report: tool(
    { description: 'Write the last run as one HTML file, and return its path.' },
    { out: words.optional().describe('The file to write') },
    (options) => ({ options }),
  ),
};
