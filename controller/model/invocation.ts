/** What the user asked for on the command line. */
export interface Invocation {
  /** By their keys in heckler.yaml. They are checked when the config is loaded. */
  flags: Record<string, unknown>;
  configFile?: string;
}
