import type { TlsRefusal } from '../../transport/transport';

/** How each refusal is listed: what happened, then what would let Heckler read the route. */
export const REFUSAL_REASONS: Record<TlsRefusal, string> = {
  distrust:
    "TLS, as the client pins a certificate or has its own authorities. To have it read, turn pinning off in tests, and name the authorities' file in an environment variable",
  'unverified-server':
    "TLS, as the server's certificate is expired or from no authority that Heckler found. If the app trusts it, name the authority's file in an environment variable",
  'client-certificate':
    'TLS with a client certificate. To have it read, let the server do without one in tests',
  'channel-binding':
    'TLS with channel binding. To have it read, set channel_binding=disable in tests',
  'certificate-proof':
    "TLS, as the client checks MariaDB's self-signed certificate against its password. To have it read, turn that check or TLS off in tests, or give the server a certificate from an authority that the client trusts",
  handshake:
    "TLS, as the server refused Heckler's handshake. To have it read, let the server accept TLS 1.2 or 1.3 without a client certificate in tests",
};
