/** How a sidecar's container reports on itself: each starts a line of its log. */
export const LOG_PREFIXES = {
  error: 'heckler-error:',
  warning: 'heckler-warning:',
  restart: 'heckler-restart:',
} as const;

/** Exists while the rules and the listener do. /dev/shm is writable in a read-only container too. */
export const READY_FILE = '/dev/shm/heckler-ready';

/** The sidecar's process cannot work here, so starting it again is pointless. */
export const FATAL_EXIT_CODE = 78;
