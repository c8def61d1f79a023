import { connect } from 'node:net';
import type { Address, StoreSite } from '../wire/store-site';
import { STORE_KINDS } from './kinds';
import { CONNECT_LIMIT_MS, type Store, type StoreKind } from './store';

/** A port is sent a probe only where something suggests a store, so the app itself never gets one. */
export async function kindAt(site: StoreSite): Promise<StoreKind | null> {
  for (const kind of STORE_KINDS) {
    const isLikely = runsUsualProgram(kind, site) || isAddressedAs(kind, site);
    if (isLikely && (await speaks(kind, site.address))) return kind;
  }
  return null;
}

export const runsUsualProgram = (kind: StoreKind, { programs }: StoreSite): boolean =>
  programs.some((program) => kind.program.test(program));

/** Whether the server that answered runs in this very service, and not behind it. */
export async function hasWitness(site: StoreSite, store: Store): Promise<boolean> {
  const witness = await store.witness?.();
  if (!witness?.text) return false;
  return (await site.readFile(witness.path).catch(() => '')).includes(witness.text);
}

function isAddressedAs(kind: StoreKind, site: StoreSite): boolean {
  const { service, declaredPort = site.port, clientEnvs } = site;
  const leadsHere = (value = ''): boolean => {
    const [, scheme = '', hosts = ''] =
      /^(?:jdbc:)?([a-z]+)\S*?:\/\/(?:.*@)?([^/?]*)/.exec(value) ?? [];
    return kind.scheme.test(scheme) && hosts.split(',').includes(`${service}:${declaredPort}`);
  };
  return declaredPort === kind.port || clientEnvs.some((env) => Object.values(env).some(leadsHere));
}

/** Whether what listens at an address answers as this kind of store does. */
function speaks(kind: StoreKind, address: Address): Promise<boolean> {
  const socket = connect({ ...address, timeout: CONNECT_LIMIT_MS });
  socket.write(kind.probe);
  return new Promise<boolean>((resolve) => {
    socket.once('data', (answer) => resolve(kind.recognises(answer)));
    for (const event of ['timeout', 'error', 'close']) socket.on(event, () => resolve(false));
  }).finally(() => socket.destroy());
}
