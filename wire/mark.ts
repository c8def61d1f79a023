/** The header, or gRPC metadata key, that ties a request to an execution. */
export const EXECUTION_HEADER = 'heckler-execution';

/** A test sends the execution alone. Sidecars add the call that carries the mark onwards. */
export interface Mark {
  execution: string;
  /** The key of the marked call: the parent of whatever it causes. */
  key?: string;
  /** The target that the marked call matched, so that the targets beneath it can match. */
  target?: string;
}

export function formatMark({ execution, key, target }: Mark): string {
  if (key === undefined) return execution;
  return target === undefined ? `${execution};${key}` : `${execution};${key};${target}`;
}

export function parseMark(value: string): Mark {
  const [execution = '', key, target] = value.trim().split(';');
  return { execution, key, target };
}
