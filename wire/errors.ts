/** A failure that the user can act on. It is printed without a stack trace. */
export class HecklerError extends Error {
  constructor(
    /** Stable, in kebab case: scripts may match on it. */
    readonly code: string,
    message: string,
    /** What to do next, as a sentence. */
    readonly next: string,
    /** Output that explains the failure, such as a service's last log lines. */
    readonly detail?: string,
  ) {
    super(message);
    this.name = 'HecklerError';
  }
}

export function messageOf(error: unknown): string {
  return typeof error === 'object' && error !== null && 'message' in error
    ? String(error.message)
    : String(error);
}

/** The `code` of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return typeof error === 'object' && error !== null && 'code' in error
    ? String(error.code)
    : undefined;
}
