import type { RunResult } from '../../judge/result';
import { parseVisibly, type Source } from './source';

/** The run that this file holds, if it is a report. */
export function reportSource(): Source | null {
  const result = document.getElementById('result')?.textContent;
  if (!result) return null;
  // This script runs while the details after it are still loading.
  const loaded = new Promise((resolve) => addEventListener('DOMContentLoaded', resolve));
  return {
    follow: (listener) => listener({ result: parseVisibly<RunResult>(result) }),
    async detail(execution) {
      await loaded;
      const json = document.getElementById(`detail-${encodeURIComponent(execution)}`)?.textContent;
      if (!json) throw new Error('This file is cut short. Write it again with "heckler report".');
      return parseVisibly(json);
    },
  };
}
