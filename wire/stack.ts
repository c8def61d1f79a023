import type { Bus } from './bus';
import type { FileAgentProcess, StoreData } from './file-site';
import type { StoreSite } from './store-site';

export interface Crash {
  service: string;
  /** `exited with code 1`, `was killed for lack of memory`. */
  reason: string;
  /** SIGKILL or SIGTERM ended it, which may have come from anybody. */
  killed: boolean;
}

/** A shell or an engine reports death by a signal as 128 plus its number. */
export const isKillCode = (code: number | null): boolean => code === 137 || code === 143;

/** What happened to a stack's processes during one execution. */
export interface StackEvents {
  /** Services of the app that died, even if their restart policy has brought them back. */
  crashes: Crash[];
  /** Heckler's own parts that died. Any of them makes the execution inconclusive. */
  troubles: string[];
  /** The last lines that each service wrote. */
  logs: Record<string, string>;
}

/** A process to start on the controller's machine. */
export interface Launch {
  command: string[];
  env: Record<string, string>;
  /** Removes what killing the process would leave behind, such as a test container. */
  cleanUp?: () => Promise<void>;
}

export interface LaunchOptions {
  /** In a service, the command is not given to the entrypoint, but runs in its place. */
  replacesEntrypoint?: boolean;
}

/** A place outside the stack that a service has connected to. */
export interface Reached {
  /** `host:port`. */
  to: string;
  address: string;
}

export interface WrittenFiles {
  service: string;
  paths: string[];
  /** The last part of the text of each, by path. Empty if there are many. */
  endings: Record<string, string>;
}

/** What decides how a service behaves. */
export interface ServiceMakeUp {
  /** Changes with its definition and its image, but not between checkouts or copies of the stack. */
  digest: string;
  /** The files and folders on this machine that it runs from, beyond what that covers. */
  runsFrom: string[];
  /** Those that reach it only through its image. */
  builtFrom: string[];
}

/** A running private copy of the app, with a sidecar beside each service. */
export interface Stack {
  readonly kind: 'compose' | 'local';
  readonly bus: Bus;
  /** The sidecars that must answer on the bus. */
  readonly sidecars: string[];
  /** For the test, the reset command and observations. It may change in `prepare`. */
  readonly env: Record<string, string>;
  /** The addresses in `env` may lead to whichever stack's test connects. These lead to this stack. */
  readonly directUrls?: Record<string, string>;
  /** A second copy could run beside it, for the same tests, and the two would share nothing. */
  readonly mayBeCopied?: boolean;
  /** How much of its start went on images, which a second copy does not need again. */
  readonly buildMs?: number;
  /** Published ports differ from the ones that the app declares. */
  readonly portsMoved: boolean;
  /** Sentences for the user: writable bind mounts, a degraded capture. */
  readonly warnings: string[];
  /** The app's own certificate files, of which it reads copies that trust the run's authority too. */
  readonly extendedFiles: string[];
  /** Services that run without a sidecar. */
  readonly unwrapped: { service: string; reason: string }[];
  /** The unwrapped service at each IP address. It may change in `prepare`. */
  readonly addresses?: Record<string, string>;
  /** By service, the one that runs the test included. */
  readonly makeUp: Record<string, ServiceMakeUp>;
  /** Where the controller's API must listen, and the host by which the test then reaches it. */
  readonly api: {
    listenOn: string;
    host: string;
    /** Leads from that host to the API, once its port is known. The stack closes it. */
    relay?: { open(port: number): Promise<void>; close(): Promise<void> };
  };
  /** It stays running after `stop`, for later runs. */
  readonly isKept?: boolean;
  /** The ports of the services that run a program which `isServer` accepts. */
  storeSites(isServer: (program: string) => boolean): Promise<StoreSite[]>;
  /** Null if it keeps no files but those of these stores. The agent ends when they are replaced. */
  startFileAgent(stores: StoreData[]): Promise<FileAgentProcess | null>;
  /** The result lists the files that services have since written inside their own containers. */
  watchContainerFiles?(skipped: string[]): Promise<() => Promise<WrittenFiles[]>>;
  /** The private bind mounts that have come to differ from the user's own. */
  divergedMounts?(): Promise<string[]>;
  /**
   * Of a stack whose services can connect past their sidecars. Watches until the result is called,
   * which lists all that they have reached so far. Watching `closely` sees more, and costs CPU.
   */
  watchOutside?(closely: boolean): () => Reached[];
  /** How to run the test with these extra variables: on the host, or as a service. */
  launchTest(command: string[], env: Record<string, string>, options?: LaunchOptions): Launch;
  /** What the service that runs the test would run by itself, if there is such a service. */
  testServiceCommand?(): Promise<{ entrypoint: string[]; command: string[] } | undefined>;
  /**
   * Called before each execution. Brings back whatever died, recreates what the user asked to have
   * fresh, and waits for readiness. Costs nothing when there is nothing to do. `afresh` recreates
   * every service, as `freshStack` would.
   */
  prepare(options: { afterTrouble: boolean; afresh?: boolean }): Promise<void>;
  /** Kills the service behind a sidecar with no warning. That death is not among the `events`. */
  kill(sidecar: string): Promise<void>;
  /** Follows `kill`, and waits until the service is ready. */
  startAgain(sidecar: string): Promise<void>;
  /** What happened since `prepare`. Called after each execution, so it starts no process. */
  events(): Promise<StackEvents>;
  /** Removes everything that was started. Safe to call twice. */
  stop(): Promise<void>;
}

/** What every kind of stack is started with. */
export interface StackOptions {
  /** The project's folder. */
  root: string;
  /** Publish on free host ports, so that copies can run side by side. */
  freePorts: boolean;
  startTimeoutMs: number;
  /** Refuse connections to hosts outside the stack from the first moment. */
  blockOutside: boolean;
  /** The hosts and services that may act outside the stack in every execution. */
  allowOutside?: string[];
  /** Called before any service starts, to answer the sidecars' questions about calls that leave. */
  attendOutside?(bus: Bus, isOwn: (address: string) => Promise<boolean>): Promise<void>;
  /** Have the stack and the test trust an authority of the run's, so that sidecars can open TLS. */
  readTls?: boolean;
  /** Its arguments may name the authorities that it trusts. */
  testCommand?: string[];
  /** On abort, starting cleans up and rejects. */
  signal: AbortSignal;
  progress: (line: string) => void;
}

/** The variables for Heckler's own requests to a stack. */
export const directEnv = ({ env, directUrls }: Stack): Stack['env'] => ({ ...env, ...directUrls });

/** `HECKLER_URL_PAY` or `HECKLER_URL_PAY_8080`. */
export function urlVariable(service: string, port?: number): string {
  const name = `HECKLER_URL_${service.toUpperCase().replace(/[^A-Z0-9]/g, '_')}`;
  return port === undefined ? name : `${name}_${port}`;
}
