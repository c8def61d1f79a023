// One authority that every client trusted would let a client through to servers that it rejects.
// So roots are grouped by the bundles that hold them, and each group gets a stand-in of its own:
//
//   system bundle   A B      →   A B    + stand-in(A B)
//   certs/ca.pem        C    →       C  + stand-in(C)
//
// A server that chains to C is shown with a certificate from stand-in(C), which only readers of
// certs/ca.pem accept.
import { generateKeyPairSync, type KeyObject, randomBytes } from 'node:crypto';
import type { RunAuthority } from '../wire/authority';
import type { Bundle } from './bundle';
import { hashOfName, nameOf, signRoot, toPem } from './certificate';

export const newKey = (): KeyObject =>
  generateKeyPairSync('ec', { namedCurve: 'prime256v1' }).privateKey;

export const keyToPem = (key: KeyObject): string =>
  key.export({ type: 'pkcs8', format: 'pem' }).toString();

export function createAuthority(bundles: Bundle[]): RunAuthority {
  const key = newKey();
  const standIns = groupsOfRoots(bundles).map((roots) => {
    const name = nameOf(`Heckler stand-in ${randomBytes(8).toString('hex')}`);
    return { certificate: signRoot({ name, key }).toString('base64'), roots };
  });
  return { key: keyToPem(key), standIns };
}

/** What a client reads in place of one of the bundles that the authority was made for. */
export const extendedContent = (bundle: Bundle, authority: RunAuthority): Buffer =>
  bundle.extendedBy(standInsFor(bundle, authority));

/** What to add to a folder in which OpenSSL finds the bundle's roots: each file's name and content. */
export const hashedFiles = (bundle: Bundle, authority: RunAuthority): [string, string][] =>
  standInsFor(bundle, authority).map((it) => [`${hashOfName(it)}.0`, toPem(it)]);

function standInsFor(bundle: Bundle, { standIns }: RunAuthority): Buffer[] {
  const held = new Set(bundle.roots);
  const due = standIns.filter(({ roots }) => roots.every((root) => held.has(root)));
  return due.map(({ certificate }) => Buffer.from(certificate, 'base64'));
}

function groupsOfRoots(bundles: Bundle[]): string[][] {
  const holders = new Map<string, Set<string>>();
  for (const { id, roots } of bundles) {
    for (const root of roots) holders.set(root, (holders.get(root) ?? new Set<string>()).add(id));
  }
  const groups = new Map<string, string[]>();
  for (const [root, ids] of holders) {
    const key = [...ids].sort().join();
    groups.set(key, [...(groups.get(key) ?? []), root]);
  }
  return [...groups.values()];
}
