import { HEADER_LENGTH, PacketFields } from './packets';

const PROTOCOL_VERSION = 10;

/** Capability flags. MariaDB leaves out the first, and then has 32 more of its own. */
const CLIENT_MYSQL = 1;
const COMPRESS = 1 << 5;
const PROTOCOL_41 = 1 << 9;
const SSL = 1 << 11;
const DEPRECATE_EOF = 1 << 24;
const OPTIONAL_RESULTSET_METADATA = 1 << 25;
const ZSTD_COMPRESSION = 1 << 26;
const QUERY_ATTRIBUTES = 1 << 27;
const MARIADB_EXTENDED_METADATA = 1 << 3;
const MARIADB_CACHE_METADATA = 1 << 4;

/** The capabilities that one end states. */
export interface CapabilityFlags {
  common: number;
  mariadb: number;
}

/** What both ends have agreed on, as far as it changes the form of packets. */
export interface Capabilities {
  tls: boolean;
  compression: boolean;
  /** The protocol of every server since 2004. */
  protocol41: boolean;
  /** Column definitions end in no EOF packet, and rows in an OK packet marked as an EOF. */
  deprecateEof: boolean;
  /** A result says whether its column definitions follow. */
  optionalColumns: boolean;
  /** A column definition has one more field. */
  extendedColumns: boolean;
  queryAttributes: boolean;
}

/** Judges a server's first bytes: a short packet with sequence number 0, and then a version. */
export function isGreeting(bytes: Buffer): 'yes' | 'no' | 'need-more' {
  const [, high = 0, higher = 0, sequence = 0, protocol = PROTOCOL_VERSION] = bytes;
  if (high > 1 || higher !== 0 || sequence !== 0 || protocol !== PROTOCOL_VERSION) return 'no';
  const version = bytes.toString('latin1', HEADER_LENGTH + 1, HEADER_LENGTH + 2);
  if (version === '') return 'need-more';
  return /\d/.test(version) ? 'yes' : 'no';
}

export function offeredIn(greeting: Buffer): CapabilityFlags {
  const fields = new PacketFields(greeting, greeting.indexOf(0) + 1);
  // The connection's id, the start of the challenge, and a filler.
  fields.bytes(13);
  const low = fields.int(2);
  // The character set and the status.
  fields.bytes(3);
  const high = fields.int(2);
  fields.bytes(7);
  return { common: low | (high << 16), mariadb: low & CLIENT_MYSQL ? 0 : fields.int(4) };
}

/** `response` is the client's first packet: its login, or its request for TLS. */
export function agreedIn(response: Buffer, offered: CapabilityFlags): Capabilities {
  const common = new PacketFields(response).int(4) & offered.common;
  const mariadb = new PacketFields(response, 28).int(4) & offered.mariadb;
  return {
    tls: Boolean(common & SSL),
    compression: Boolean(common & (COMPRESS | ZSTD_COMPRESSION)),
    protocol41: Boolean(common & PROTOCOL_41),
    deprecateEof: Boolean(common & DEPRECATE_EOF),
    optionalColumns: Boolean(
      common & OPTIONAL_RESULTSET_METADATA || mariadb & MARIADB_CACHE_METADATA,
    ),
    extendedColumns: Boolean(mariadb & MARIADB_EXTENDED_METADATA),
    queryAttributes: Boolean(common & QUERY_ATTRIBUTES),
  };
}
