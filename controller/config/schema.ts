import { z } from 'zod';
import { HecklerError } from '../../wire/errors';
import { parseFault } from '../../wire/faults';
import { PROTOCOLS } from '../../wire/protocols';
import { RUNNERS } from '../model/suite';
import { WARNING_RULES } from '../model/warning';
import { DURATION } from './duration';

const duration = z.union(
  [
    z.literal(0),
    z.string().regex(DURATION, 'expected a duration with its unit, such as 100ms, 30s or 5m'),
  ],
  'expected a duration with its unit, such as 100ms, 30s or 5m',
);
const count = z.int().min(1);
const names = z.array(z.string().min(1));
const command = z.union(
  [z.string().min(1), z.array(z.coerce.string()).min(1)],
  'expected a shell command, or a list of arguments',
);

const fault = z.string().superRefine((text, context) => {
  try {
    parseFault(text);
  } catch (error) {
    if (!(error instanceof HecklerError)) throw error;
    context.addIssue({ code: 'custom', message: `${error.message} ${error.next}` });
  }
});

const pattern = z.string().refine((source) => {
  try {
    return !new RegExp(source).test('');
  } catch {
    return false;
  }
}, 'expected a regular expression that does not match the empty text');

const callPattern = z
  .strictObject({ from: z.string(), to: z.string(), protocol: z.string(), operation: z.string() })
  .partial();

const observation = z
  .strictObject({
    http: z.string().describe('A URL to GET. ${VARIABLES} are filled in.'),
    headers: z
      .record(z.string(), z.coerce.string())
      .describe('For `http`. ${VARIABLES} are filled in.'),
    sql: z.string().describe('A PostgreSQL query, run in a read-only transaction.'),
    database: z
      .string()
      .describe("For `sql`: a postgres:// URL, whose host may be a service's name."),
    command: command.describe('A command that prints JSON.'),
    select: z.string().describe('The dotted path of the records within the JSON.'),
    ignore: names.describe('Fields that are left out of the outcome.'),
    sequence: z.string().describe('A field that must count up with no gaps.'),
  })
  .partial()
  .refine(
    ({ http, sql, command }) => [http, sql, command].filter(Boolean).length === 1,
    'give exactly one of http, sql and command',
  )
  .refine(
    ({ sql, database }) => Boolean(sql) === Boolean(database),
    'sql and database go together',
  );

const port = z.int().min(1).max(65535);
const localService = z.strictObject({
  command,
  cwd: z.string().optional(),
  port: z
    .union([port, z.array(port).min(1)], 'expected a port number without quotes, or a list of them')
    .optional()
    .describe(
      'The ports that others know it by. It must listen on $PORT, or $PORT_<port> for each.',
    ),
  publish: port.optional().describe('The host port for the test; by default a free one.'),
  env: z
    .record(z.string(), z.coerce.string())
    .optional()
    .describe("${service} becomes host:port of that service's proxy."),
  dependsOn: names.optional(),
});

/** Every option, with its default. Flags have the same names, in kebab case. */
export const configSchema = z.strictObject({
  format: z
    .literal(2, 'there is one comparison now. Run `heckler upgrade`, which removes this key')
    .optional()
    .describe('Has no effect. `heckler upgrade` removes it.'),
  test: command.optional().describe('The end-to-end test. A command after `--` overrides it.'),
  split: z
    .union(
      [z.enum(['auto', 'none', ...RUNNERS]), z.strictObject({ list: command, run: command })],
      `expected auto, none, ${RUNNERS.join(', ')}, or a \`list\` and a \`run\` command`,
    )
    .default('auto')
    .describe('Run only the test that makes a call, for each fault on it.'),
  suite: command.optional().describe("The app's ordinary tests, which `heckler summary` runs."),
  reset: command.optional().describe('Run before each execution, to restore state.'),
  restore: z.boolean().default(true).describe('Put the stores back before each execution.'),
  bookkeeping: z
    .record(z.string(), z.boolean())
    .default({})
    .describe('Whether these tables and keys are bookkeeping; * stands for any text.'),
  observations: z.record(z.string(), observation).default({}).describe('Business state, by name.'),
  ignore: names
    .default([])
    .describe('Fields, headers and cookies of replies that are left out; * stands for any text.'),

  mode: z
    .enum(['auto', 'compose', 'local'])
    .default('auto')
    .describe('auto: Compose if an engine answers, else `local`.'),
  files: names.default([]).describe('Compose files; by default, found as Compose finds them.'),
  profiles: names.default([]).describe('Compose profiles to activate.'),
  envFiles: names.default([]).describe("Files for Compose's interpolation."),
  testService: z.string().optional().describe('Run the test as this Compose service.'),
  recreate: names.default([]).describe('Services to recreate before each execution.'),
  freshStack: z.boolean().default(false).describe('Recreate every service before each execution.'),
  freePorts: z.boolean().default(false).describe('Publish on free host ports.'),
  allowExternalVolumes: z
    .boolean()
    .default(false)
    .describe('Let the private stack write to external volumes.'),
  allowOutside: names
    .default([])
    .describe('Hosts and stores outside the private stack that get real calls in every execution.'),
  shareMounts: names.default([]).describe("Bind mounts that stay yours, with the app's writes."),
  blockOutside: z.boolean().default(false).describe('Refuse calls to hosts outside the stack.'),
  tls: z.boolean().default(true).describe('Read calls inside TLS.'),
  local: z
    .record(z.string(), localService)
    .optional()
    .describe('The app as local processes, for machines without Docker.'),

  faults: z
    .array(fault)
    .min(1)
    .default([
      'error',
      'reset',
      'timeout',
      'reply-lost',
      'reply-error',
      'duplicate',
      'race',
      'overtaken',
    ])
    .describe('The fault kinds to try. One that is named is tried on every call that it fits.'),
  protocols: z
    .array(z.enum(PROTOCOLS))
    .min(1)
    .default([...PROTOCOLS])
    .describe('Which calls to fault.'),
  maxFaults: z
    .union([count, z.literal('all')], 'expected a number from 1, or "all"')
    .default(1)
    .describe('The most faults in one plan.'),
  customer: z
    .array(z.enum(['retry', 'double']))
    .default([])
    .describe('Customer behaviours to try.'),
  prune: z.boolean().default(true).describe('Skip plans that another execution stands for.'),
  screen: z.boolean().default(true).describe("Screen plans by replaying the test's requests."),
  audit: z.int().min(0).default(0).describe('Run this many pruned plans, as a check.'),
  seed: z.int().default(1).describe("Chooses the audit's sample."),
  services: names.default([]).describe('Fault only calls from or to these services.'),
  operations: names.default([]).describe('Fault only these operations; * stands for any text.'),
  opaque: names.default([]).describe('Dependencies whose unread traffic may be reset or held.'),
  strict: z
    .boolean()
    .default(false)
    .describe('End as incomplete if anything could not be read or tied to the test.'),
  maxExecutions: count
    .optional()
    .describe('Stop after this many executions, counting the healthy one.'),
  maxTime: duration.optional().describe('Stop in time to end after about this long.'),
  resume: z.boolean().default(true).describe('Reuse earlier results in which nothing has changed.'),
  changed: z
    .boolean()
    .default(false)
    .describe('Search only the calls that are new or changed since the baseline.'),
  workers: z
    .union([count.max(64), z.literal('auto')], 'expected a number from 1 to 64, or "auto"')
    .optional()
    .describe(
      'Stacks to run side by side. auto adds them while they repay it, as does the default where that is safe.',
    ),
  shard: z
    .string()
    .regex(/^[1-9]\d*\/[1-9]\d*$/, 'expected I/N, such as 1/3')
    .refine(
      (text) => Number(text.split('/')[0]) <= Number(text.split('/')[1]),
      'I must not exceed N',
    )
    .optional()
    .describe('Run only this share of the plans.'),
  queue: z
    .string()
    .regex(/^rediss?:\/\//, 'expected a redis:// or rediss:// URL')
    .optional()
    .describe('Hand executions to `heckler worker` processes through this Redis.'),

  settle: duration
    .default('100ms')
    .describe(
      'A fixed wait for the calls after a request. Without it, the healthy runs show how long to wait.',
    ),
  holdLimit: duration.default('30s').describe('The longest that a fault keeps a caller waiting.'),
  watchLimit: duration
    .optional()
    .describe('How long to watch, once, for timers and retries. By default, the hold limit.'),
  testTimeout: duration.default('120s').describe('The longest that one run of the test may take.'),
  startTimeout: duration
    .default('120s')
    .describe('The longest that the stack may take to get ready.'),
  idle: duration.default('2s').describe('How long to watch the idle stack for background calls.'),
  include: z.array(callPattern).default([]).describe('Calls that are never taken for noise.'),
  exclude: z.array(callPattern).default([]).describe('Calls that never belong to an execution.'),
  writes: z.array(callPattern).default([]).describe('Calls that change something, even a GET.'),
  reads: z.array(callPattern).default([]).describe('Calls that change nothing, even a POST.'),
  templates: names.default([]).describe('Paths with volatile parts, such as /users/:name.'),

  errorReplies: z
    .record(
      z.string().regex(/^([45]\d\d|default)$/),
      z
        .strictObject({ body: z.string(), headers: z.record(z.string(), z.coerce.string()) })
        .partial(),
    )
    .default({})
    .describe('What an injected HTTP error carries, by status or `default`.'),
  protos: names.default([]).describe('.proto files, for naming the fields of gRPC messages.'),
  redact: z.array(pattern).default([]).describe('Regular expressions for further secrets.'),
  silence: z
    .array(
      z.union(
        [z.enum(WARNING_RULES), z.coerce.string().regex(/^[\da-f]{10}$/)],
        `expected a warning's id, or one of ${WARNING_RULES.join(', ')}`,
      ),
    )
    .default([])
    .describe('Warnings to leave out, by rule or id.'),
  junit: z.string().optional().describe('Write JUnit XML to this file.'),
  markdown: z.string().optional().describe('Write a Markdown job summary to this file.'),
  out: z.string().optional().describe('Copy the run to this folder, for `heckler merge`.'),
});

export type Options = z.output<typeof configSchema>;
export type Flags = Partial<Options>;

/** The options in force. */
export interface Config extends Options {
  /** The options that the user set, of those that mean more than their value. */
  given: { faults: boolean; settle: boolean };
}

export type UserCommand = z.output<typeof command>;
export type Observation = z.output<typeof observation>;
