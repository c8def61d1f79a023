// The real server still says what it offers, and starts TLS, so that the client finds it as it is.
// It never hears a login, an address or a mail.
import { MAIL_KEPT } from '../../../wire/outside';
import { Flow } from '../../protocols/ordered/flow';
import { isPositive, readReply } from '../../protocols/smtp/reply';
import { type Channel, splice } from '../../transport/channel';
import type { Provider } from './provider';

const FOR_THE_SERVER = /^(EHLO|HELO|STARTTLS|QUIT)\b/i;
const ANSWERED_HERE = /^(MAIL|RCPT|RSET|NOOP|VRFY|HELP)\b/i;

/** Serves SMTP on `channel` in place of `real`. `greeted`: this is the session inside STARTTLS. */
export async function standInForSmtp(
  channel: Channel,
  real: Channel,
  { gate, peer }: Provider,
  greeted: boolean,
): Promise<void> {
  const commands = new Flow(channel, real);
  const replies = new Flow(real, channel);
  const say = (line: string): void => void channel.write(`${line}\r\n`);
  const hear = async (): Promise<string> => {
    const line = await commands.line();
    commands.take();
    return line.toString('latin1');
  };

  if (!greeted) {
    await readReply(replies);
    await replies.pass();
  }
  for (let isFirst = !greeted; ; isFirst = false) {
    const line = (await commands.line()).toString('latin1');
    if (FOR_THE_SERVER.test(line)) {
      await commands.pass();
      const reply = await readReply(replies);
      if (/^STARTTLS/i.test(line) && isPositive(reply)) {
        const text = replies.take();
        replies.release();
        return void channel.write(text);
      }
      await replies.pass();
      if (/^QUIT/i.test(line)) return channel.destroySoon();
      continue;
    }
    // FTP greets with 220 too.
    if (isFirst && !ANSWERED_HERE.test(line)) {
      const to = await gate.nameOf(peer);
      if (!(await gate.mayPassUnrecorded(to, 'an unknown protocol'))) return channel.reset();
      await commands.pass();
      commands.release();
      replies.release();
      return splice(channel, real);
    }
    commands.take();
    const chunk = /^BDAT +(\d{1,15})( +LAST)?/i.exec(line);
    if (chunk) {
      await commands.stream(Number(chunk[1]), () => void commands.take());
      say(chunk[2] ? MAIL_KEPT : '250 2.0.0 OK');
    } else if (/^DATA\b/i.test(line)) {
      say('354 End data with <CR><LF>.<CR><LF>');
      for (let [last, next] = ['\r\n', await hear()]; next !== '.\r\n' || !last.endsWith('\n');) {
        [last, next] = [next, await hear()];
      }
      say(MAIL_KEPT);
    } else if (/^AUTH\b/i.test(line)) {
      for (const challenge of challengesFor(line)) {
        say(`334 ${Buffer.from(challenge).toString('base64')}`);
        await hear();
      }
      say('235 2.7.0 Authentication successful');
    } else say(ANSWERED_HERE.test(line) ? '250 2.0.0 OK' : '502 5.5.1 Command not implemented');
  }
}

/** RFC 4954 §4: a client may give its first answer with the command. */
function challengesFor(command: string): string[] {
  const [, mechanism = '', given] = command.trim().split(/ +/);
  const all = { LOGIN: ['Username:', 'Password:'], 'CRAM-MD5': ['<1.1@heckler>'] }[
    mechanism.toUpperCase()
  ] ?? [''];
  return all.slice(given ? 1 : 0);
}
