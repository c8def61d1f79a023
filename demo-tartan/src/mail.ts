// Accepts plain-text mail over SMTP, and delivers none.
import { text as readText } from 'node:stream/consumers';
import { SMTPServer } from 'smtp-server';
import { inbox } from './inbox';
import { host, port } from './service';

const mails: { to: string; subject: string; text: string }[] = [];

const smtp = new SMTPServer({
  disabledCommands: ['AUTH', 'STARTTLS'],
  disableReverseLookup: true,
  onData(stream, { envelope }, accept) {
    readText(stream).then((source) => {
      const [head = '', ...body] = source.split('\r\n\r\n');
      mails.push({
        to: envelope.rcptTo.map(({ address }) => address).join(', '),
        subject: /^Subject: (.*)/im.exec(head)?.[1] ?? '',
        text: body.join('\n\n').trim(),
      });
      accept();
    }, accept);
  },
});

smtp.on('error', (error) => console.error(`A connection failed: ${error.message}`));
smtp.listen(Number(process.env.SMTP_PORT ?? 2525), host, () => {
  void inbox(mails).listen({ host, port });
});
