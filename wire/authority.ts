/** One of the run's own root certificates, which is trusted exactly where the real roots are. */
export interface StandIn {
  /** Base64 of DER, as each of `roots` is. */
  certificate: string;
  roots: string[];
}

/** The certificate authority of one private stack. It lives in memory and on the bus, and in no file. */
export interface RunAuthority {
  /** PEM. It is the key of every stand-in. */
  key: string;
  standIns: StandIn[];
}

/** Under this name the bus of a Compose stack holds it, for sidecars to fetch when they need it. */
export const AUTHORITY_ON_BUS = 'authority';
