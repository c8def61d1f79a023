import type { RunResult } from '../../model/result/run';
import { writeOutput } from '../../store/write-output';
import { annotationsOf } from './annotations';
import { jobSummaryOf } from './job-summary';
import { junitOf } from './junit';

/** Writes the files that were asked for. In GitHub Actions, adds a job summary and annotations. */
export function writeCiReports(
  result: RunResult,
  options: { junit?: string; markdown?: string },
  print: (line: string) => void,
): void {
  if (options.junit) writeOutput(options.junit, [junitOf(result)]);
  if (options.markdown) writeOutput(options.markdown, [jobSummaryOf(result)]);

  const { GITHUB_ACTIONS, GITHUB_STEP_SUMMARY } = process.env;
  if (GITHUB_ACTIONS !== 'true') return;
  if (GITHUB_STEP_SUMMARY) writeOutput(GITHUB_STEP_SUMMARY, [jobSummaryOf(result)], 'a');
  for (const annotation of annotationsOf(result)) print(annotation);
}
