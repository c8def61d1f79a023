import type { Intercepted } from '../transport/transport';

/** Whoever takes the connections that are captured. */
export interface Interceptor {
  intercept(intercepted: Intercepted): void;
  /** Whether a connection to this destination must be refused. */
  refuses(address: string, port: number): boolean;
}
