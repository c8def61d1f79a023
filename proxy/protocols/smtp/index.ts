import type { Protocol } from '../protocol';
import { SmtpRelay } from './relay';

export const smtp: Protocol = {
  carriesMark: false,
  recognise(speaker, bytes) {
    const start = bytes.toString('latin1', 0, 4);
    if (speaker === 'client') return 'no';
    if (/^220[- \r]/.test(start)) return 'yes';
    return '220'.startsWith(start) ? 'need-more' : 'no';
  },
  relay: (link) => new SmtpRelay(link, 'SMTP').run(),
};
