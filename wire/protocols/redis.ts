import { REDACTED } from '../redaction/span';
import {
  type ProtocolTraits,
  SINGLE_DELIVERY_RELAY,
  type StatementCall,
  STORE_DELIVERY_FAULTS,
} from './traits';

const ERROR_PREFIXES =
  /^(ERR|LOADING|BUSY|OOM|READONLY|MISCONF|TRYAGAIN|CLUSTERDOWN|MASTERDOWN|NOREPLICAS|NOSCRIPT|NOAUTH|NOPERM|WRONGTYPE)$/;

const OVERWRITES =
  /^(M?SET(NX)?|P?SETEX|HM?SET(NX)?|DEL|UNLINK|HDEL|SADD|SREM|ZREM|PFADD|P?EXPIRE(AT)?|PERSIST|XACK|XDEL|JSON\.SET) /;

/** Starts the operation of a command that is sent on its own inside a transaction. */
export const QUEUE = 'QUEUE';

export const redis: ProtocolTraits<'redis'> = {
  name: 'redis',
  relay: SINGLE_DELIVERY_RELAY,
  deliveryFaults: STORE_DELIVERY_FAULTS,
  errorCodes: { pattern: ERROR_PREFIXES, example: 'a Redis prefix (LOADING)' },
  waitingResult: 'BLOCKED',
  // Only a cut sets it apart from a fault on its EXEC.
  limitedOn: { operations: /^QUEUE /, relay: { mostDeliveries: 0, answers: ['cut'] } },
  operations: {
    separator: /([ :])/,
    placeholder: '{id}',
    placeholders: /^\{id\}$/,
    wildcard: '[^ :]+',
  },
  idempotence: { byKey: true, overwrites: OVERWRITES, seesFirstTry },
  refusalIsProof: true,
};

/** With NX a retry is told that the key is taken, and with GET it is given back its own value. */
function seesFirstTry({ operation, request: { body } }: StatementCall): boolean {
  const options = operation.startsWith('SET ') ? body.split('","').slice(3) : [];
  const hidesOptions = options.some((option) => option.startsWith(REDACTED));
  return hidesOptions || /^\w+NX /.test(operation) || /"(NX|GET)"/i.test(body);
}
