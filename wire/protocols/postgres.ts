import { claimIn } from './claims';
import { PLAIN_STATEMENT, SQL_STATEMENTS } from './sql';
import { type ProtocolTraits, SINGLE_DELIVERY_RELAY, STORE_DELIVERY_FAULTS } from './traits';

export const postgres: ProtocolTraits<'postgres'> = {
  name: 'postgres',
  relay: SINGLE_DELIVERY_RELAY,
  deliveryFaults: STORE_DELIVERY_FAULTS,
  claimIn,
  errorCodes: { pattern: /^(\d[\dA-Z]|F0|HV|P0|XX)[\dA-Z]{3}$/, example: 'a SQLSTATE (40001)' },
  statements: SQL_STATEMENTS,
  undoneByCut: PLAIN_STATEMENT,
  idempotence: { operations: /\bon conflict\b/i, byKey: false },
  refusalIsProof: true,
};
