import type { RunResult } from '../../../model/result/run';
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
      const element = document.getElementById(`detail-${encodeURIComponent(execution)}`);
      if (!(element instanceof HTMLScriptElement)) {
        throw new Error('This file is cut short. Write it again with "heckler report".');
      }
      const { type, text } = element;
      return parseVisibly(type === 'application/gzip' ? await unpacked(text) : text);
    },
  };
}

function unpacked(base64: string): Promise<string> {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip'));
  return new Response(stream).text();
}
