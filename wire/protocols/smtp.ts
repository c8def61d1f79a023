import { type ProtocolTraits, SINGLE_DELIVERY_RELAY } from './traits';

export const smtp: ProtocolTraits<'smtp'> = {
  name: 'smtp',
  relay: SINGLE_DELIVERY_RELAY,
  // RFC 5321 §4.2.1: the second digit is 2 for the connection and 5 for the mail system.
  errorCodes: { pattern: /^(421|45[0-5]|55[0-5])$/, example: 'an SMTP code (451)' },
  identity: {
    fields: ['body.to', 'body.subject'],
    label: (operation, content) =>
      `${operation} "${content['body.subject']}" to ${content['body.to']}`,
    noun: (content) => `mail "${content['body.subject']}"`,
  },
  idempotence: { byKey: true },
  refusalIsProof: true,
};
