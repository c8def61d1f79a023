/** A store that holds more is not read. */
export const MOST_ROWS = 250_000;
const MOST_MEGABYTES = 256;
export const MOST_BYTES = MOST_MEGABYTES * 2 ** 20;

/** The most rows that one execution may change. */
export const MOST_CHANGES = 10_000;

export class TooLarge extends Error {
  constructor() {
    super(`it holds more than ${MOST_ROWS.toLocaleString('en')} rows or ${MOST_MEGABYTES} MiB`);
  }
}

export class TooManyChanges extends Error {
  constructor() {
    super(`more than ${MOST_CHANGES.toLocaleString('en')} rows changed`);
  }
}
