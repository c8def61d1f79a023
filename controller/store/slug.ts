const LONGEST_SLUG = 48;

/** The part of a file's name that tells a reader what it is about. */
export const slugOf = (about: string): string =>
  about
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, '-')
    .slice(0, LONGEST_SLUG)
    .replace(/^-|-$/g, '');
