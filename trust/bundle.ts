import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { isRoot, mayIssue, toPem } from './certificate';
import { readJavaStore, writeJavaStore } from './java-store';

export const LARGEST_BUNDLE = 2 * 1024 * 1024;

/** How the files that may be bundles end. */
export const BUNDLE_ENDINGS = ['.pem', '.crt', '.cert', '.cer', '.jks', '.p12', 'cacerts'];

const PEM_CERTIFICATE = /^-----BEGIN CERTIFICATE-----([^-]+)^-----END CERTIFICATE-----/gm;
const END_OF_PEM = '-----END CERTIFICATE-----';
const JAVA_PASSWORD = /trustStorePassword=["']?([^\s"']+)/;
const USUAL_JAVA_PASSWORD = 'changeit';

/** A file that tells some client which authorities to trust. */
export interface Bundle {
  /** The same for the same content. */
  id: string;
  /** Base64 of DER. */
  roots: string[];
  /** The file's content, with these certificates added. */
  extendedBy(certificates: Buffer[]): Buffer;
}

export const mayBeBundle = (path: string): boolean =>
  BUNDLE_ENDINGS.some((ending) => path.endsWith(ending));

/**
 * Null for any other file. One that holds a private key is never a bundle, so no copy is made of it.
 * `settings` are the variables and arguments of its reader, which may give a Java store's password.
 */
export function bundleOf(content: Buffer, settings: string[] = []): Bundle | null {
  const text = content.toString('latin1');
  if (text.includes('PRIVATE KEY-----')) return null;
  const inPem = [...text.matchAll(PEM_CERTIFICATE)].map(([, it = '']) => Buffer.from(it, 'base64'));
  const password = JAVA_PASSWORD.exec(settings.join(' '))?.[1] ?? USUAL_JAVA_PASSWORD;
  try {
    if (inPem.length > 0) {
      if (!endsInCertificate(text)) return null;
      return describe(content, inPem, (added) =>
        Buffer.concat([content, Buffer.from(`\n${added.map(toPem).join('')}`)]),
      );
    }
    const stored = readJavaStore(content, password);
    return describe(content, stored, (added) => writeJavaStore([...stored, ...added], password));
  } catch {
    return null;
  }
}

export function bundleAt(path: string, settings?: string[]): Bundle | null {
  try {
    const stats = statSync(path);
    if (!stats.isFile() || stats.size > LARGEST_BUNDLE) return null;
    return bundleOf(readFileSync(path), settings);
  } catch {
    return null;
  }
}

/** For a client that trusts `builtIn` by itself, and what `extra` holds besides, as Node does. */
export function besides(builtIn: Bundle, extra: Bundle | null): Bundle {
  return {
    id: digestOf(`${builtIn.id} ${extra?.id}`),
    roots: [...builtIn.roots, ...(extra?.roots ?? [])],
    extendedBy: (added) => extra?.extendedBy(added) ?? Buffer.from(added.map(toPem).join('')),
  };
}

/** A script or a config file can hold a certificate too, and must not be added to. */
function endsInCertificate(text: string): boolean {
  const rest = text.slice(text.lastIndexOf(END_OF_PEM) + END_OF_PEM.length);
  return rest.split('\n').every((line) => /^\s*(#|$)/.test(line));
}

function describe(
  content: Buffer,
  certificates: Buffer[],
  extendedBy: Bundle['extendedBy'],
): Bundle | null {
  const roots = certificates.filter(isRoot);
  const [first] = certificates;
  // A server's own chain starts with its leaf, and may end with a root.
  if (!first || roots.length === 0 || !(isRoot(first) || mayIssue(first))) return null;
  return { id: digestOf(content), roots: roots.map((it) => it.toString('base64')), extendedBy };
}

const digestOf = (content: Buffer | string): string =>
  createHash('sha256').update(content).digest('hex').slice(0, 16);
