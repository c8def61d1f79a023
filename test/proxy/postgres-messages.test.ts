import { testParsing } from './ordered/contract';

const int32 = (value) =>
  String.fromCharCode(...[24, 16, 8, 0].map((bits) => (value >> bits) & 255));
const message = (type, body = '') => type + int32(body.length + 4) + body;
const statement = (sql, parameters = '\0\0') =>
  message('P', `\0${sql}\0\0\0`) +
  message('B', `\0\0\0\0${parameters}\0\0`) +
  message('E', '\0\0\0\0\0');
const startup = ['client', message('', '\0\x03\0\0user\0ann\0\0')];
const bound = message('1') + message('2');
const ready = message('Z', 'I');

testParsing({
  upload: (size) => [[startup], `Q${int32(size + 4)}`],
  script: [
    ['client', message('', '\x04\xd2\x16\x2f')],
    ['server', 'N'],
    startup,
    ['server', message('R', int32(0)) + message('K', int32(7) + int32(9)) + ready],
    // A pipeline, in which an error makes the server skip to the Sync.
    ['client', statement('DELETE FROM a WHERE id = $1', `\0\x01${int32(2)}17`)],
    ['client', statement('TABLE b') + statement('TABLE c')],
    ['server', bound + message('C', 'DELETE 1\0') + message('E', 'C42P01\0Mno b\0\0')],
    ['client', statement('TABLE d') + message('S')],
    ['server', ready],
    // COPY by the extended protocol, in which the server ignores the first Sync.
    ['client', statement('COPY a FROM STDIN') + message('S')],
    ['server', bound + message('G', '\0\0\0')],
    ['client', message('d', '1\n') + message('c') + message('S') + message('Q', 'TABLE e\0')],
    ['server', message('C', 'COPY 1\0') + ready + message('A', `${int32(7)}news\0\0`)],
    ['server', message('E', 'C42501\0Mdenied\0\0') + ready],
  ],
  calls: [
    ['DELETE FROM a WHERE id = ?', { sql: 'DELETE FROM a WHERE id = $1', params: ['17'] }, 'OK'],
    ['TABLE b', { sql: 'TABLE b', params: [] }, '42P01'],
    ['TABLE c', { sql: 'TABLE c', params: [] }, '42P01'],
    ['TABLE d', { sql: 'TABLE d', params: [] }, '42P01'],
    ['COPY a FROM STDIN', { sql: 'COPY a FROM STDIN', params: [] }, 'OK'],
    ['TABLE e', { sql: 'TABLE e', params: [] }, '42501'],
    ['deliver a message on news', { data: '' }, 'TAKEN'],
  ],
});
