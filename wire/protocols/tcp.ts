import type { ProtocolTraits } from './traits';

/** Traffic that no parser follows, to a dependency that the user opted in. */
export const tcp: ProtocolTraits<'tcp'> = {
  name: 'tcp',
  unread: true,
  relay: { mostDeliveries: 0, answers: ['cut', 'silence'] },
  idempotence: { byKey: true },
  refusalIsProof: true,
};
