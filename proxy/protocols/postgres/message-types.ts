// The type bytes of "Message Formats" in PostgreSQL's manual. A letter means one thing each way.

export const FROM_CLIENT = {
  bind: 'B',
  copyDone: 'c',
  copyFail: 'f',
  describe: 'D',
  execute: 'E',
  flush: 'H',
  functionCall: 'F',
  parse: 'P',
  query: 'Q',
  sync: 'S',
  terminate: 'X',
} as const;

export const FROM_SERVER = {
  backendKeyData: 'K',
  commandComplete: 'C',
  copyBothResponse: 'W',
  copyData: 'd',
  copyDone: 'c',
  copyInResponse: 'G',
  dataRow: 'D',
  emptyQueryResponse: 'I',
  error: 'E',
  noData: 'n',
  notice: 'N',
  notification: 'A',
  parameterDescription: 't',
  parameterStatus: 'S',
  portalSuspended: 's',
  readyForQuery: 'Z',
  rowDescription: 'T',
} as const;

function anyOf(...names: (keyof typeof FROM_SERVER)[]): (type: string) => boolean {
  const types = new Set<string>(names.map((name) => FROM_SERVER[name]));
  return (type) => types.has(type);
}

/** A statement's own reply can start with one of these, after what merely describes it. */
export const startsReply = anyOf(
  'dataRow',
  'commandComplete',
  'emptyQueryResponse',
  'portalSuspended',
  'copyData',
  'copyDone',
  'error',
  'readyForQuery',
);

/** These belong to the session, not to the reply around them. */
export const belongsToSession = anyOf('notification', 'parameterStatus');
export const answersDescribe = anyOf('parameterDescription', 'rowDescription', 'noData');
export const endsExecute = anyOf('commandComplete', 'emptyQueryResponse', 'portalSuspended');
export const answersRollback = anyOf('commandComplete', 'notice', 'readyForQuery');
