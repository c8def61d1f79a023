/** The version of a project's stored files, and so of its defaults, ids and comparison. */
export type Format = 1 | 2;

export const NEWEST_FORMAT = 2;
