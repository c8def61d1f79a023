import { claimIn } from './claims';
import { PLAIN_STATEMENT, SQL_STATEMENTS } from './sql';
import { type ProtocolTraits, SINGLE_DELIVERY_RELAY, STORE_DELIVERY_FAULTS } from './traits';

export const mysql: ProtocolTraits<'mysql'> = {
  name: 'mysql',
  relay: SINGLE_DELIVERY_RELAY,
  deliveryFaults: STORE_DELIVERY_FAULTS,
  claimIn,
  // The 2000s are the client library's own, and never come from a server.
  errorCodes: { pattern: /^[134]\d{3}$/, example: 'a MySQL error number (1213)' },
  statements: SQL_STATEMENTS,
  undoneByCut: PLAIN_STATEMENT,
  idempotence: { byKey: false },
  refusalIsProof: true,
};
