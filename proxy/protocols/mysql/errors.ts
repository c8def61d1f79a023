import type { ReplyCapture } from '../../recording/tap';
import { captureJson, clip } from '../ordered/evidence';
import type { InjectedError } from '../ordered/exchange';
import { wordsFor } from '../server-words';
import { encodePacket, ERR, PacketFields } from './packets';

/** ER_OUT_OF_RESOURCES neither ends the session nor invites a retry. */
const DEFAULT_CODE = '1041';

/** The SQLSTATEs of the errors that are worth injecting. Most others have the general HY000. */
const SQLSTATES: Record<string, RegExp> = {
  '08004': /^1040$/,
  '08S01': /^(1053|115[2-9]|116[01]|1184)$/,
  '22001': /^1406$/,
  '22003': /^(1264|1690)$/,
  '23000': /^(1022|1048|1062|1169|121[67]|145[12])$/,
  '25006': /^1792$/,
  '28000': /^1045$/,
  '40001': /^1213$/,
  '42000': /^(1044|1049|1064|114[23]|1203|1226)$/,
  '42S02': /^1146$/,
  '42S22': /^1054$/,
  '70100': /^(1317|1927)$/,
};

/** SQLSTATE classes that blame the statement or its data, not the server. */
const CLIENT_ERRORS = /^(0A|2|3[4DF]|4[245])/;
/** A field without a value, a value of the wrong type, and a CHECK: all HY000. */
const OTHER_CLIENT_ERRORS = /^(1364|1366|3819)$/;
/** Besides SQLSTATE class 08: the session was killed, or was idle for too long. */
const OTHER_FATAL_ERRORS = /^(1927|4031)$/;
/** A deadlock, a full lock table and a changed record. Other errors undo only their statement. */
const TRANSACTION_ERRORS = /^(1213|1206|1020)$/;

export interface ServerError {
  code: string;
  sqlstate: string;
  message: string;
}

export function errorIn(body: Buffer): ServerError {
  const fields = new PacketFields(body, 1);
  const code = String(fields.int(2));
  const text = fields.rest().toString();
  if (!text.startsWith('#')) return { code, sqlstate: 'HY000', message: text };
  return { code, sqlstate: text.slice(1, 6), message: text.slice(6) };
}

export function rollsBack(code = DEFAULT_CODE): boolean {
  return TRANSACTION_ERRORS.test(code);
}

export function captureError({ code, sqlstate, message }: ServerError, size: number): ReplyCapture {
  const blamesClient = CLIENT_ERRORS.test(sqlstate) || OTHER_CLIENT_ERRORS.test(code);
  return {
    ...captureJson({ error: clip(message) }, size),
    result: code,
    class: blamesClient ? 'client-error' : 'server-error',
  };
}

export function refusal(sequence: number, code = DEFAULT_CODE): InjectedError {
  const sqlstate = Object.keys(SQLSTATES).find((state) => SQLSTATES[state]?.test(code)) ?? 'HY000';
  const message = wordsFor('mysql', code);
  const body = Buffer.concat([Buffer.of(ERR, 0, 0), Buffer.from(`#${sqlstate}${message}`)]);
  body.writeUInt16LE(Number(code), 1);
  const bytes = encodePacket(body, sequence);
  return {
    bytes,
    capture: captureError({ code, sqlstate, message }, bytes.length),
    closes: sqlstate.startsWith('08') || OTHER_FATAL_ERRORS.test(code),
  };
}
