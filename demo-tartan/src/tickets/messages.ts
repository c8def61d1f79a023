import { createTransport } from 'nodemailer';
import { setting } from '../service';
import { call, TIMEOUT_MS } from './http';

const smtp = new URL(setting('MAIL_URL'));
const texts = `${setting('SMS_URL')}/messages`;

const mailer = createTransport({
  host: smtp.hostname,
  port: Number(smtp.port),
  connectionTimeout: TIMEOUT_MS,
  greetingTimeout: TIMEOUT_MS,
  socketTimeout: TIMEOUT_MS,
});

export async function sendMail(to: string, subject: string, text: string): Promise<void> {
  await mailer.sendMail({ from: 'tickets@tartan.example', to, subject, text });
}

export async function sendText(to: string, text: string): Promise<void> {
  await call('POST', texts, { to, text });
}
