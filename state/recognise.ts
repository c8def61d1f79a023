import { connect } from 'node:net';
import type { Address } from '../wire/store-site';
import { CONNECT_LIMIT_MS, type StoreKind } from './store';

/** Whether what listens at an address answers as this kind of store does. */
export function speaks(kind: StoreKind, address: Address): Promise<boolean> {
  const socket = connect({ ...address, timeout: CONNECT_LIMIT_MS });
  socket.write(kind.probe);
  return new Promise<boolean>((resolve) => {
    socket.once('data', (answer) => resolve(kind.recognises(answer)));
    for (const event of ['timeout', 'error', 'close']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}
