import type { JudgedRun } from '../judge/open';
import { pageDocument } from './document';
import { writeOutput } from './write-output';

/** Writes the page and all of a run's evidence as one file that needs no network. */
export function writeReport(run: JudgedRun, file: string): void {
  writeOutput(file, piecesOf(run));
}

// The details follow the script, each in its own element: the overview is drawn before they have
// loaded, and only the ones that the reader opens are parsed.
function* piecesOf(run: JudgedRun): Iterable<string> {
  const { head, script } = pageDocument('report');
  yield head;
  yield dataElement('result', run.result);
  yield script;
  for (const { id } of run.result.executions) {
    yield dataElement(`detail-${encodeURIComponent(id)}`, run.detail(id));
  }
}

function dataElement(id: string, data: unknown): string {
  // Without a "<", nothing in the data can end the element or open a comment.
  const json = JSON.stringify(data).replaceAll('<', '\\u003c');
  return `<script type="application/json" id="${id}">${json}</script>\n`;
}
