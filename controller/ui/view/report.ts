import { resolve } from 'node:path';
import { gzipSync } from 'node:zlib';
import { openRun } from '../../app/judged-runs';
import { privateFolder } from '../../config/folders';
import type { JudgedRun, RunStatus } from '../../model/result/run';
import { writeOutput } from '../../store/write-output';
import { pageDocument } from './document';

/** Evidence is plain JSON, which can be searched, until it would make the file slow to open. */
const PLAIN_LIMIT = 2 * 1024 * 1024;

export function reportLastRun(
  root: string,
  out?: string,
): { file: string; status: RunStatus; next: string } {
  const file = resolve(out ?? privateFolder(root, 'report.html'));
  const run = openRun(root);
  writeReport(run, file);
  return { file, status: run.result.status, next: run.result.next };
}

/** Writes the page and all of a run's evidence as one file that needs no network. */
export function writeReport(run: JudgedRun, file: string): void {
  writeOutput(file, piecesOf(run));
}

// The details follow the script, each in its own element: the overview is drawn before they have
// loaded, and only the ones that the reader opens are parsed.
function* piecesOf(run: JudgedRun): Iterable<string> {
  const { head, script } = pageDocument('report');
  yield head;
  yield plainElement('result', JSON.stringify(run.result));
  yield script;
  let size = 0;
  const { executions, tests = [] } = run.result;
  for (const id of [...tests.map(({ healthy }) => healthy), ...executions.map(({ id }) => id)]) {
    const json = JSON.stringify(run.detail(id));
    size += json.length;
    const element = size <= PLAIN_LIMIT ? plainElement : packedElement;
    yield element(`detail-${encodeURIComponent(id)}`, json);
  }
}

function plainElement(id: string, json: string): string {
  // Without a "<", nothing in the data can end the element or open a comment.
  return `<script type="application/json" id="${id}">${json.replaceAll('<', '\\u003c')}</script>\n`;
}

function packedElement(id: string, json: string): string {
  return `<script type="application/gzip" id="${id}">${gzipSync(json).toString('base64')}</script>\n`;
}
