// What real servers say with each error code. Apps and libraries match on the words as well, as
// Sequelize does for a deadlock and ioredis for READONLY.

/** For a code that has no usual words, or whose words name a table, a column or a user. */
const OTHERWISE = 'The operation could not be completed';

const WORDS: Record<string, Record<string, string>> = {
  postgres: {
    '08006': 'connection to client lost',
    '23503': 'insert or update on table violates foreign key constraint',
    '23505': 'duplicate key value violates unique constraint',
    '25006': 'cannot execute statement in a read-only transaction',
    '25P02': 'current transaction is aborted, commands ignored until end of transaction block',
    '25P03': 'terminating connection due to idle-in-transaction timeout',
    '40001': 'could not serialize access due to concurrent update',
    '40P01': 'deadlock detected',
    '53000': 'too many dynamic shared memory segments',
    '53100': 'could not extend file: No space left on device',
    '53200': 'out of memory',
    '53300': 'sorry, too many clients already',
    '55P03': 'canceling statement due to lock timeout',
    '57014': 'canceling statement due to statement timeout',
    '57P01': 'terminating connection due to administrator command',
    '57P02': 'terminating connection because of crash of another server process',
    '57P03': 'the database system is starting up',
  },
  mysql: {
    1020: 'Record has changed since last read in table; try restarting transaction',
    1040: 'Too many connections',
    1041: 'Out of memory.',
    1053: 'Server shutdown in progress',
    1062: "Duplicate entry '' for key 'PRIMARY'",
    1158: 'Got an error reading communication packets',
    1159: 'Got timeout reading communication packets',
    1160: 'Got an error writing communication packets',
    1161: 'Got timeout writing communication packets',
    1205: 'Lock wait timeout exceeded; try restarting transaction',
    1206: 'The total number of locks exceeds the lock table size',
    1213: 'Deadlock found when trying to get lock; try restarting transaction',
    1290: 'The MySQL server is running with the --read-only option so it cannot execute this statement',
    1317: 'Query execution was interrupted',
    1451: 'Cannot delete or update a parent row: a foreign key constraint fails',
    1452: 'Cannot add or update a child row: a foreign key constraint fails',
    1792: 'Cannot execute statement in a READ ONLY transaction',
    1836: 'Running in read-only mode',
    1927: 'Connection was killed',
    3024: 'Query execution was interrupted, maximum statement execution time exceeded',
    4031: 'The client was disconnected by the server because of inactivity.',
  },
  redis: {
    BUSY: 'Redis is busy running a script. You can only call SCRIPT KILL or SHUTDOWN NOSAVE.',
    CLUSTERDOWN: 'The cluster is down',
    ERR: 'Insufficient memory',
    LOADING: 'Redis is loading the dataset in memory',
    MASTERDOWN: "Link with MASTER is down and replica-serve-stale-data is set to 'no'.",
    MISCONF: 'Errors writing to the AOF file: No space left on device',
    NOAUTH: 'Authentication required.',
    NOPERM: 'this user has no permissions to access one of the keys used as arguments',
    NOREPLICAS: 'Not enough good replicas to write.',
    NOSCRIPT: 'No matching script. Please use EVAL.',
    OOM: "command not allowed when used memory > 'maxmemory'.",
    READONLY: "You can't write against a read only replica.",
    TRYAGAIN: 'Multiple keys request during rehashing of slot',
    WRONGTYPE: 'Operation against a key holding the wrong kind of value',
  },
  mongodb: {
    DuplicateKey: 'E11000 duplicate key error',
    ExceededTimeLimit: 'operation exceeded time limit',
    Interrupted: 'operation was interrupted',
    InterruptedAtShutdown: 'interrupted at shutdown',
    InterruptedDueToReplStateChange: 'operation was interrupted',
    MaxTimeMSExpired: 'operation exceeded time limit',
    NotPrimaryNoSecondaryOk: 'not primary and secondaryOk=false',
    NotPrimaryOrSecondary: 'node is not in primary or recovering state',
    NotWritablePrimary: 'not primary',
    ShutdownInProgress: 'The server is in quiesce mode and will shut down',
    WriteConflict:
      'WriteConflict error: this operation conflicted with another operation. Please retry your operation or multi-document transaction.',
  },
  // Postfix's, after the enhanced status code.
  smtp: {
    421: 'Service not available, closing transmission channel',
    451: 'Error: queue file write error',
    452: 'Insufficient system storage',
    552: 'Error: message file too big',
  },
  amqp: {
    CONNECTION_FORCED: "broker forced connection closure with reason 'shutdown'",
  },
};

export const wordsFor = (protocol: string, code: string): string =>
  WORDS[protocol]?.[code] ?? OTHERWISE;
