// The commands that record what a person has said.
import { Argument, type Command, Option } from 'commander';
import { z } from 'zod';
import { HecklerError } from '../../../wire/errors';
import { ruleClause } from '../../analysis/wording/sentences';
import { retire, waive, widen } from '../../app/decisions/amend';
import { decide, decisionInput } from '../../app/decisions/decide';
import { reasonInput, sign, signatureInput } from '../../app/decisions/signature';
import { sentence } from '../../config/yaml';
import { NOTE_KINDS, type Reasoned } from '../../model/decision';
import { shown } from '../../store/files';
import { writeNote } from '../../store/notes';
import { decidedLines } from '../terminal/decided';
import { command } from '../terminal/lines';
import { action, type CommandAnswer, type CommandCall } from './action';
import { list, number } from './flags';
import { review } from './review';

const reasonedInput = z.object({ reason: reasonInput, ...signatureInput });

const ruleInput = z.object({
  service: z.string().optional(),
  operation: z.string().optional(),
  phase: z.enum(['before', 'after']).optional(),
  only: z.array(z.string()).optional(),
  maxFaults: z.int().min(1).default(1),
});

export function addDecisionCommands(program: Command): void {
  const signed = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--by <name>', "who says so; by default git's user.name")
      .option('--agent <name>', 'the coding agent through which they said it');
  const reasoned = (name: string, description: string): Command =>
    signed(name, description).requiredOption('--reason <text>', 'why');

  action(
    reasoned('decide', "record whether a question's outcome is acceptable")
      .argument('<question>')
      .addArgument(new Argument('<answer>').choices(['allow', 'forbid']))
      .addOption(
        new Option(
          '--change <what>',
          'what must change; by default what the answer implies',
        ).choices(['app', 'test', 'both']),
      )
      .option(
        '--only <kinds>',
        'answer for these fault kinds; the rest of the question stays open',
        list,
      )
      .option('--call <text>', 'answer only for calls whose description contains this'),
    ({ root, operands: [question, answer], options }) => {
      const decided = decide(root, valid(decisionInput, { ...options, question, answer }));
      const {
        decision,
        cautions,
        result: { status, questions, next },
      } = decided;
      return {
        json: { decision, cautions, status, questions, next },
        lines: [...decidedLines(decided), command(`Next: ${next}`)],
      };
    },
  );

  action(signed('review', 'go through the open questions, and answer them'), review);

  action(
    reasoned('widen', 'widen a decision into a rule, for the same outcome under other faults')
      .argument('<decision>')
      .option('--service <name>', 'faults on calls to this service')
      .option('--operation <glob>', 'faults on these operations')
      .option('--phase <before|after>', 'faults that land before, or after, the work is done')
      .option('--only <kinds>', 'these fault kinds', list)
      .option('--max-faults <n>', 'plans of up to this many such faults; by default 1', number),
    (call) => {
      const { only: kinds, ...scope } = valid(ruleInput, call.options);
      const rule = { ...scope, kinds, ...reasonOf(call) };
      const { id, file, answer, says } = widen(call.root, call.operands[0] ?? '', rule);
      return done(
        `When ${ruleClause(rule)}, it ${answer === 'allow' ? 'may' : 'must not'} happen that ${says}.`,
        { decision: id, file: shown(file), rule },
        'heckler questions',
      );
    },
  );

  action(reasoned('retire', 'stop replaying a retained case').argument('<case>'), (call) => {
    const [id = ''] = call.operands;
    retire(call.root, id, reasonOf(call));
    return done(`Retired the case ${id}.`, { case: id }, 'heckler replay');
  });

  action(
    reasoned('waive', "accept that the test's checks do not reject a control").argument(
      '<control>',
    ),
    (call) => {
      const [id = ''] = call.operands;
      const file = shown(waive(call.root, id, reasonOf(call)));
      return done(
        `Waived the control ${id}, in ${file}.`,
        { control: id, file },
        'heckler questions',
      );
    },
  );

  action(
    signed('note', 'record, for the summary, what only you know')
      .addArgument(new Argument('<kind>').choices(NOTE_KINDS))
      .argument('<text...>'),
    ({ root, operands: [kind, ...words], options }) => {
      const noteInput = z.object({
        kind: z.enum(NOTE_KINDS),
        text: z.string().trim().min(1, 'expected some text'),
        ...signatureInput,
      });
      const note = valid(noteInput, { ...options, kind, text: words.join(' ') });
      const file = shown(writeNote(root, { ...note, ...sign(root, note) }));
      return done(`Noted, in ${file}.`, { file }, 'heckler summary');
    },
  );
}

function reasonOf({ root, options }: CommandCall<unknown>): Reasoned {
  const { reason, ...signer } = valid(reasonedInput, options);
  return { reason, ...sign(root, signer) };
}

const done = (text: string, json: object, next: string): CommandAnswer => ({
  json: { ...json, next },
  lines: [{ text }],
});

function valid<T>(schema: z.ZodType<T>, input: unknown): T {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new HecklerError(
    'bad-option',
    `${String(issue?.path[0])}: ${sentence(issue?.message ?? '')}`,
    'See the --help of this command.',
  );
}
