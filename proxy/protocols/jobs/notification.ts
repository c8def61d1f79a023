// Redis's PUBLISH and PostgreSQL's NOTIFY: a message for whoever is listening at the time.
import type { ProtocolName } from '../../../wire/call';
import type { CallHead } from '../../recording/tap';
import type { Conversation } from '../ordered/conversation';
import { captureJson, clip } from '../ordered/evidence';
import { Stopped } from '../ordered/flow';
import { asData, VERDICTS } from './job';

const LONGEST_CHANNEL = 200;

interface Notification {
  channel: string;
  payload: string;
  tie: string;
}

export function notifying(
  head: CallHead,
  { channel, tie }: Omit<Notification, 'payload'>,
): CallHead {
  const queueing = { queue: channel, handover: 'fleeting' } as const;
  return { ...head, enqueues: true, ties: [tie], queueing };
}

/** Resolves once it may go on to its listener. A fault cuts the connection in its place. */
export async function deliverNotification(
  conversation: Conversation,
  protocol: ProtocolName,
  { channel, payload, tie }: Notification,
): Promise<void> {
  const { tap } = conversation.link;
  const operation = `deliver a message on ${clip(channel, LONGEST_CHANNEL)}`;
  const head = {
    protocol,
    operation,
    write: false,
    delivery: true,
    notification: true,
    ties: [tie],
    // A queue wakes its own workers so, with no call that anything could be tied to.
    chore: tap.settings?.lateWork.jobTables.some(({ role }) => role === 'own'),
  };
  await tap.admit(head);
  const call = tap.begin(head, captureJson({ data: asData(payload) }, payload.length));
  if (!call?.interference) return call?.finish({ reply: VERDICTS.taken, ending: 'replied' });
  call.fired();
  call.finish({ reply: null, ending: 'reset' });
  conversation.cut('reset');
  throw new Stopped();
}
