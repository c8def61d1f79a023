export interface Address {
  host: string;
  port: number;
}

export type Environment = Record<string, string | undefined>;

/** A port of a service, behind which there may be a store. */
export interface StoreSite {
  service: string;
  /** The port that the service's process listens on. */
  port: number;
  /** The one by which the other services know it, where that is another. */
  declaredPort?: number;
  /** Leads to that port past the sidecar, so that nothing sent there is recorded or faulted. */
  address: Address;
  /** The service's own variables and command line. They hold secrets, and stay in memory. */
  env: Environment;
  command: string[];
  image?: string;
  /** Where its command runs, if that is on this machine. */
  cwd?: string;
  /** The variables of the stack's other services. */
  clientEnvs: Environment[];
  /** The names of the processes that the service runs. */
  programs: string[];
  /** A file as the service sees it, such as a mounted secret. */
  readFile(path: string): Promise<string>;
  /**
   * Why data kept at these paths may be somebody's own, as in "its data is on the external volume
   * shop". Null only when it is sure to be Heckler's private copy. Null paths are unknown ones.
   */
  whyShared(dataPaths: string[] | null): Promise<string | null>;
}
