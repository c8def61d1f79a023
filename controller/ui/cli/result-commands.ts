// The commands that show what a run found.
import { once } from 'node:events';
import { resolve } from 'node:path';
import { type Command, InvalidArgumentError } from 'commander';
import { judgeRun, lastRun, openRun, standingRun } from '../../app/judged-runs';
import { explain } from '../../app/show';
import { summarise } from '../../app/summarise';
import { privateFolder } from '../../config/folders';
import { shown } from '../../store/files';
import { StoredRun } from '../../store/runs';
import { explanationLines } from '../terminal/explanation';
import { command } from '../terminal/lines';
import { allQuestionLines } from '../terminal/result';
import { summaryMarkdown } from '../text/summary-markdown';
import { writeReport } from '../view/report';
import { serveView } from '../view/serve';
import { action } from './action';
import { addFlags, contextOf, over, STACK_FLAGS } from './flags';

export function addResultCommands(program: Command): void {
  action(
    program.command('questions').description("list the last run's open questions, worst first"),
    ({ root }) => {
      const { result } = openRun(root);
      const { status, headline, bound, questions, controls, next } = result;
      return {
        json: { status, headline, bound, questions, controls, next },
        lines: allQuestionLines(result),
      };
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
      const file = resolve(options.out ?? privateFolder(root, 'report.html'));
      const run = judgeRun(root, lastRun(root));
      writeReport(run, file);
      return {
        json: { file, status: run.result.status, next: run.result.next },
        lines: [{ text: `Report: ${file}`, verbatim: true }],
      };
    },
  );

  const summary = program
    .command('summary')
    .description('the request, the requirements that refine it and the results, as Markdown')
    .option('--no-suite', "do not run the app's ordinary tests");
  const summaryFlags = addFlags(summary, { Stack: STACK_FLAGS });
  action<{ suite: boolean }>(summary, async (call) => {
    const run = standingRun(call.root);
    const json = await summarise(
      run,
      contextOf(call, over(run.header.invocation, summaryFlags())),
      call.options.suite,
    );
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
      const run = folder === undefined ? lastRun(root) : StoredRun.open(resolve(folder));
      run.verify();
      const { id, digest, provenance } = run.header;
      return {
        json: { run: id, verified: true, digest, provenance },
        lines: [{ text: `${shown(run.folder)} matches its digest, ${digest}`, verbatim: true }],
      };
    },
  );
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535)
    throw new InvalidArgumentError('Give a number up to 65535.');
  return Number(text);
}
