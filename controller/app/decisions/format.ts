import { HecklerError } from '../../../wire/errors';
import { loadConfig } from '../../config/load';
import { storedFormat } from '../../config/shared-files';
import type { Format } from '../../model/format';
import type { RunView } from '../run-view';

/** A file of another format than the project's would change what the project is held to. */
export const formatToWrite = (root: string): Format =>
  storedFormat(root) ?? loadConfig(root, { flags: {} }).format;

/** An answer is stored in the format of the run that asked. */
export function refuseOtherFormat(root: string, run: RunView): void {
  const format = storedFormat(root) ?? run.format;
  if (format === run.format) return;
  throw new HecklerError(
    'outdated-run',
    `The last run is in format ${run.format}, and this project is in format ${format}.`,
    'Use `heckler run` to have its questions asked again.',
  );
}
