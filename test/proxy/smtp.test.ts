import { createServer } from 'node:net';
import { createInterface } from 'node:readline';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';
import { dial, expectTransparent, listen, proxied } from '../support/proxied';
import { describeWith } from '../support/requires';
import { essence, play, received, testFaults, testParsing } from './ordered/contract';
import { output, runPython } from './ordered/programs';

let port;
let accepted = [];
beforeEach(() => void (accepted = []));
beforeAll(async () => {
  // It warns of its built-in certificate, which is all that the STARTTLS test needs.
  jest.spyOn(console, 'error').mockImplementationOnce(() => {});
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    onAuth: ({ username }, _, done) => done(null, { user: username }),
    onRcptTo: ({ address }, _, done) => done(address.startsWith('nobody') && new Error('Unknown')),
    async onData(stream, { envelope }, done) {
      const content = Buffer.concat(await stream.toArray()).toString();
      accepted.push({ to: envelope.rcptTo.map(({ address }) => address), content });
      done();
    },
  });
  port = await listen(server.on('error', () => {}).server);
});

const mailer = (port, options) =>
  createTransport({ host: '127.0.0.1', port, ignoreTLS: true, ...options });
const mail = (fields) => ({
  from: 'shop@example.test',
  to: 'ann@example.test',
  subject: 'Ticket',
  text: 'Seat A1',
  date: new Date(0),
  messageId: '1@example.test',
  ...fields,
});

/** A client that can stay connected between executions, and hang up in the middle of a mail. */
async function connect(port) {
  const socket = await dial(port);
  let heard = '';
  let wake = () => {};
  socket.on('data', (text) => (heard += text));
  for (const event of ['data', 'end', 'close']) socket.on(event, () => wake());
  const reply = async () => {
    const lastLine = () => /^(\d{3}) .*\r\n/m.exec(heard);
    while (!lastLine() && socket.readable) await new Promise((resolve) => (wake = resolve));
    const line = lastLine();
    heard = line ? heard.slice(line.index + line[0].length) : '';
    return line?.[1] ?? 'cut';
  };
  const ask = async (text, count = 1) => {
    socket.write(text);
    for (; count > 1; count--) await reply();
    return reply();
  };
  await reply();
  await ask('EHLO shop\r\n');
  return {
    ask,
    async write(name) {
      await ask('MAIL FROM:<shop@example.test>\r\nRCPT TO:<ann@example.test>\r\nDATA\r\n', 3);
      const code = await ask(`Subject: ${name}\r\n\r\nSeat A1\r\n.\r\n`);
      return code === '250' ? 'success' : code;
    },
    close: () => socket.destroy(),
  };
}

describe('faults', () => {
  testFaults({
    protocol: 'smtp',
    port: () => port,
    operation: 'MAIL',
    connect,
    timesDone: (name) =>
      accepted.filter(({ content }) => content === `Subject: ${name}\r\n\r\nSeat A1\r\n`).length,
    codes: ['451', '554'],
    success: '250',
  });

  test.each([
    ['error', { responseCode: 451 }, ['Ticket', 'Survey']],
    ['reset', { command: 'CONN' }, ['Ticket', 'Survey']],
    ['truncate', { command: 'CONN' }, ['Ticket', 'Receipt', 'Survey']],
    ['reply-lost', { command: 'CONN' }, ['Ticket', 'Receipt', 'Survey']],
  ])('%s lands on the mail with the chosen subject, however long', async (fault, error, kept) => {
    const stack = await proxied(port);
    await stack.arm({ fault, protocol: 'smtp', content: { 'body.subject': 'Receipt' } });
    const transport = mailer(stack.port, { pool: true, maxConnections: 1, maxRequeues: 0 });
    const send = (subject) =>
      transport.sendMail(mail({ subject, text: `${'Line'.padEnd(70)}.\n`.repeat(3000) }));
    await send('Ticket');
    await expect(send('Receipt')).rejects.toMatchObject(error);
    await send('Survey');
    transport.close();
    expect(accepted.map(({ content }) => /Subject: (\w+)/.exec(content)[1])).toEqual(kept);
    accepted.forEach(({ content }) => expect(content.match(/^Line/gm)).toHaveLength(3000));
  });

  test('421 closes the connection', async () => {
    const stack = await proxied(port);
    await stack.arm({ fault: 'error:421', protocol: 'smtp' });
    const client = await connect(stack.port);
    expect([await client.write('one'), await client.ask('NOOP\r\n')]).toEqual(['421', 'cut']);
  });

  test('a refused last chunk is replaced by a reset of the transaction', async () => {
    const heard = [];
    const stack = await proxied(await scriptedServer(heard));
    await stack.arm({ fault: 'error', protocol: 'smtp', content: { 'body.subject': 'Hi' } });
    const { ask } = await connect(stack.port);
    await ask('MAIL FROM:<a@b>\r\nRCPT TO:<c@d>\r\n', 2);
    expect(await ask('BDAT 13\r\nSubject: Hi\r\n')).toBe('250');
    expect(await ask('BDAT 7 LAST\r\n\r\nBye\r\n')).toBe('451');
    expect(heard.slice(3)).toEqual(['BDAT 13', 'Subject: Hi', 'RSET']);
  });

  test("a server's refusal of DATA reaches a client whose mail was kept waiting", async () => {
    const heard = [];
    const stack = await proxied(await scriptedServer(heard));
    await stack.arm({ fault: 'error', protocol: 'smtp', content: { 'body.subject': 'Other' } });
    const client = await connect(stack.port);
    expect([await client.write('Hi'), await client.ask('NOOP\r\n')]).toEqual(['554', '250']);
    expect(heard.slice(3)).toEqual(['DATA', 'NOOP']);
  });
});

/** Takes chunks, which smtp-server does not, and refuses DATA. */
function scriptedServer(heard) {
  return listen(
    createServer((socket) => {
      socket.write('220 Ready\r\n');
      const lines = createInterface({ input: socket }).on('error', () => {});
      lines.on('line', (line) => {
        heard.push(line);
        if (!line.startsWith('BDAT')) socket.write(line === 'DATA' ? '554 No\r\n' : '250 OK\r\n');
      });
    }),
  );
}

describe('transparency', () => {
  test('nodemailer, with AUTH and several mails on one connection', async () => {
    const text = '.\n..dots\nend';
    const { calls } = await expectTransparent(port, async (port) => {
      const auth = { user: 'shop', pass: 'hunter2' };
      const transport = mailer(port, { pool: true, maxConnections: 1, auth });
      const to = ['ann@example.test', 'nobody@example.test', 'bob@example.test'];
      const replies = [];
      for (const fields of [{ subject: 'Grüße ✓', to, text }, {}]) {
        const { response, rejected } = await transport.sendMail(mail(fields));
        replies.push({ response, rejected });
      }
      transport.close();
      return [replies, accepted.splice(0)];
    });
    const from = 'shop@example.test';
    expect(essence(calls)).toEqual([
      ['MAIL', { from, to: 'ann@example.test,bob@example.test', subject: 'Grüße ✓', text }, '250'],
      ['MAIL', { from, to: 'ann@example.test', subject: 'Ticket', text: 'Seat A1' }, '250'],
    ]);
  });

  test('STARTTLS goes ahead, and is listed', async () => {
    const { calls, tally } = await expectTransparent(port, async (port) => {
      const tls = { ignoreTLS: false, requireTLS: true, tls: { rejectUnauthorized: false } };
      await mailer(port, tls).sendMail(mail());
      return accepted.splice(0);
    });
    expect(calls).toEqual([]);
    expect(tally.blindSpots).toMatchObject([{ reason: 'STARTTLS' }]);
  });

  test('a hang-up reaches a server that has not answered yet', async () => {
    const { ends } = await play([['server', '220 Ready\r\n']]);
    ends.client.end('EHLO shop\r\n');
    expect(await received(ends.server)).toBe('EHLO shop\r\n');
  });

  test('FTP, which greets in the same way, is listed', async () => {
    const { stack } = await play([
      ['server', '220 FTP\r\n'],
      ['client', 'USER ann\r\n'],
      ['server', '150 Opening\r\n226 Done\r\n'],
    ]);
    expect((await stack.disarm()).tally.blindSpots).toMatchObject([{ reason: 'unknown protocol' }]);
  });

  describeWith(['python:smtplib'], 'smtplib', () => {
    test('sends the same mails, and gets the same refusals', async () => {
      const source = `
import smtplib
with smtplib.SMTP('127.0.0.1', port, 'shop') as smtp:
    print(smtp.login('shop', 'hunter2'), smtp.esmtp_features, smtp.noop())
    print(smtp.sendmail('shop@a.test', ['ann@b.test', 'nobody@b.test'], 'Subject: One\\n\\n.\\n' + 'x' * 200000))
    try: smtp.sendmail('shop@a.test', ['nobody@b.test'], 'Subject: Two')
    except smtplib.SMTPRecipientsRefused as error: print(error)`;
      const workload = async (port) => [await runPython(source, port), accepted.splice(0)];
      const { calls } = await expectTransparent(port, workload);
      expect(essence(calls)).toMatchObject([['MAIL', { to: 'ann@b.test', subject: 'One' }, '250']]);
    });
  });

  describeWith(['swaks'], 'swaks', () => {
    test('has the same pipelined dialogue', async () => {
      const options = '--pipeline -a LOGIN -au shop -ap hunter2 -f shop@a.test -t ann@b.test';
      const { calls } = await expectTransparent(port, async (port) => {
        const args = [...options.split(' '), '-d', 'Subject: One\\n\\nHi', '-s', '127.0.0.1'];
        const dialogue = await output('swaks', ...args, '-p', port);
        return [dialogue.replace(`:${port}`, ''), accepted.splice(0)];
      });
      expect(calls).toHaveLength(1);
    });
  });
});

describe('parsing', () => {
  const envelope = [
    ['client', 'MAIL FROM:<a@b> SIZE=9\r\n'],
    ['server', '250 OK\r\n'],
    ['client', 'rcpt to: c@d\r\n'],
    ['server', '250 OK\r\n'],
  ];
  testParsing({
    upload: () => [
      [['server', '220 Ready\r\n'], ...envelope, ['client', 'DATA\r\n'], ['server', '354 Go\r\n']],
      '',
    ],
    script: [
      ['server', '220-Hello\r\n220 Ready\r\n'],
      ['client', 'EHLO shop\r\n'],
      ['server', '250-Hello\r\n250 CHUNKING\r\n'],
      ...envelope,
      ['client', 'DATA\r\n'],
      ['server', '354 Go\r\n'],
      ['client', 'Subject: =?utf-8?B?R3LDvMOfZQ==?=\r\n\r\n..\r\nQUIT\r\n.\r\n'],
      ['server', '250 OK\r\n'],
      ...envelope,
      ['client', 'BDAT 10\r\nSubject: T'],
      ['server', '250 OK\r\n'],
      ['client', 'BDAT 9 LAST\r\nwo\r\n\r\n.\r\n'],
      ['server', '552 Full\r\n'],
    ],
    calls: [
      ['MAIL', { from: 'a@b', to: 'c@d', subject: 'Grüße', text: '.\nQUIT' }, '250'],
      ['MAIL', { from: 'a@b', to: 'c@d', subject: 'Two', text: '.' }, '552'],
    ],
  });
});
