// The commands that show what a run found.
import { once } from 'node:events';
import { type Command, InvalidArgumentError } from 'commander';
import { openRun } from '../../app/judged-runs';
import { explain } from '../../app/show';
import { summarise } from '../../app/summarise';
import { verifyRun } from '../../app/verify';
import { explanationLines } from '../terminal/explanation';
import { command } from '../terminal/lines';
import { allQuestionLines } from '../terminal/result';
import { questionsDocument } from '../text/documents';
import { summaryMarkdown } from '../text/summary-markdown';
import { reportLastRun } from '../view/report';
import { serveView } from '../view/serve';
import { action } from './action';
import { addFlags, STACK_FLAGS } from './flags';

export function addResultCommands(program: Command): void {
  action(
    program.command('questions').description("list the last run's open questions, worst first"),
    ({ root }) => {
      const { result } = openRun(root);
      return { json: questionsDocument(result), lines: allQuestionLines(result) };
    },
  );

  action(
    program
      .command('show')
      .description('compare a question or an execution with the healthy execution')
      .argument('<id>'),
    ({ root, operands: [id = ''] }) => {
      const explanation = explain(root, id);
      return {
        json: explanation,
        lines: [...explanationLines(explanation), command(`Next: ${explanation.next}`)],
      };
    },
  );

  action<{ port?: number }>(
    program
      .command('view')
      .description('serve the evidence page, which follows runs live')
      .option('--port <n>', 'by default a free one', port),
    async ({ root, options, signal }) => {
      const view = await serveView(root, options);
      return {
        json: { url: view.url },
        lines: [{ text: 'The evidence page is here until you press Ctrl-C:' }, command(view.url)],
        async after() {
          if (!signal.aborted) await once(signal, 'abort');
          await view.close();
        },
      };
    },
  );

  action<{ out?: string }>(
    program
      .command('report')
      .description('write the last run as one HTML file')
      .option('--out <file>', 'by default .heckler/report.html'),
    ({ root, options }) => {
      const json = reportLastRun(root, options.out);
      return { json, lines: [{ text: `Report: ${json.file}`, verbatim: true }] };
    },
  );

  const summary = program
    .command('summary')
    .description('the request, the requirements that refine it and the results, as Markdown')
    .option('--no-suite', "do not run the app's ordinary tests");
  const summaryFlags = addFlags(summary, { Stack: STACK_FLAGS });
  action<{ suite: boolean }>(summary, async (call) => {
    const json = await summarise(call, summaryFlags(), { runSuite: call.options.suite });
    return {
      json,
      lines: summaryMarkdown(json)
        .split('\n')
        .map((text) => ({ text, verbatim: true })),
    };
  });

  action(
    program
      .command('verify')
      .description("check a run's files against its digest")
      .argument('[folder]', 'by default the last run'),
    ({ root, operands: [folder] }) => {
      const run = verifyRun(root, folder);
      const { id, digest, provenance } = run.header;
      return {
        json: { run: id, verified: true, digest, provenance },
        lines: [{ text: `${run.folder} matches its digest, ${digest}`, verbatim: true }],
      };
    },
  );
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}
