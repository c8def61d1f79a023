/** Where a stack keeps the values that it is configured with. Paths are absolute. */
export interface SecretSources {
  variables: Record<string, string | null | undefined>[];
  /** Command lines, and the text of files that are written inline. */
  texts: (string | string[])[];
  /** Files that may name secrets, and folders that may hold such files. */
  paths: string[];
  /** Files that are declared to be secrets. */
  secretFiles: string[];
}
