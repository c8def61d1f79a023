// The commands that record what a person has said.
import { Argument, type Command, Option } from 'commander';
import { listOf } from '../../analysis/wording/quantities';
import { ruleClause } from '../../analysis/wording/sentences';
import { retire, waive, widen } from '../../app/decisions/amend';
import { recordAnswer } from '../../app/decisions/answer';
import type { Decided } from '../../app/decisions/decided';
import { recordNote } from '../../app/decisions/note';
import { undecide } from '../../app/decisions/reconsider';
import { MUST_CHANGE, NOTE_KINDS } from '../../model/decision';
import { HARMS } from '../../model/difference';
import { PROJECT_KINDS } from '../../model/project-question';
import { decidedLines, undecidedLines } from '../terminal/decided';
import { command, type Line } from '../terminal/lines';
import { decidedDocument, notedDocument } from '../text/documents';
import { action, type CommandAnswer } from './action';
import { list, number } from './flags';
import { review } from './review';

export function addDecisionCommands(program: Command): void {
  const signed = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--by <name>', "who says so; by default git's user.name")
      .option('--agent <name>', 'the coding agent through which they said it');
  const reasoned = (name: string, description: string): Command =>
    signed(name, description).requiredOption('--reason <text>', 'why');

  action<{ harm?: string }>(
    reasoned('decide', 'answer a question, or every question of a harm or a kind')
      .usage(
        '[options] <id> <allow|forbid>\n       heckler decide [options] --harm <harm> <allow|forbid>\n       heckler decide [options] --kind <kind> <allow|forbid>',
      )
      .argument('[id]', 'of a question to answer, or of a decision to change')
      .argument('[answer]', 'allow or forbid')
      .addOption(
        new Option(
          '--change <what>',
          'what must change; by default what the answer implies',
        ).choices(MUST_CHANGE),
      )
      .option(
        '--only <kinds>',
        'answer for these fault kinds; the rest of the question stays open',
        list,
      )
      .option('--call <text>', 'answer only for calls whose description contains this')
      .addOption(
        new Option('--harm <harm>', 'answer for every outcome of this harm').choices(HARMS),
      )
      .addOption(
        new Option('--kind <kind>', 'answer every open question of this kind').choices(
          PROJECT_KINDS,
        ),
      )
      .option('--service <name>', 'with --harm: only faults on calls to this service')
      .option('--operation <glob>', 'with --harm: only faults on these operations'),
    ({ root, operands, options }) => {
      const [answer, question] = operands.toReversed();
      const decided = recordAnswer(root, { ...options, question, answer });
      return answerOf(decided, decidedLines(decided));
    },
  );

  action(
    program
      .command('undecide')
      .description('take a decision back, so that its outcome is a question again')
      .argument('<decision>'),
    ({ root, operands: [id = ''] }) => {
      const undecided = undecide(root, id);
      return answerOf(undecided, undecidedLines(undecided));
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
    ({ root, operands: [id = ''], options }) => {
      const { decision, file, rule } = widen(root, id, options);
      const { answer, says } = decision;
      return done(
        `When ${ruleClause(rule)}, it ${answer === 'allow' ? 'may' : 'must not'} happen that ${says}.`,
        { decision: id, file, rule },
        'heckler questions',
      );
    },
  );

  action(reasoned('retire', 'stop replaying retained cases').argument('<case...>'), (call) => {
    const cases = [...new Set(call.operands)];
    retire(call.root, cases, call.options);
    const sentence = `Retired the ${cases.length > 1 ? 'cases' : 'case'} ${listOf(cases)}.`;
    return done(sentence, { case: cases[0], cases }, 'heckler replay');
  });

  action(
    reasoned('waive', "accept that the test's checks do not reject a control").argument(
      '<control>',
    ),
    (call) => {
      const [id = ''] = call.operands;
      const file = waive(call.root, id, call.options);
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
      const file = recordNote(root, { ...options, kind, text: words.join(' ') });
      return { json: notedDocument(file), lines: [{ text: `Noted, in ${file}.` }] };
    },
  );
}

const answerOf = (decided: Decided, lines: Line[]): CommandAnswer => ({
  json: decidedDocument(decided),
  lines: [...lines, command(`Next: ${decided.result?.next ?? 'heckler run'}`)],
});

const done = (text: string, json: object, next: string): CommandAnswer => ({
  json: { ...json, next },
  lines: [{ text }],
});
