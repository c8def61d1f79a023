// Certificates from OpenSSL, so that what Heckler makes is checked against what it did not.
import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createAuthority, extendedContent } from '../../trust/authority';
import { bundleAt } from '../../trust/bundle';
import { scratch } from './heckler';

const NEW_KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes'];

/** Makes NAME.pem and NAME.key in a folder. Without an `issuer` it is self-signed. */
export function certify(
  name,
  {
    folder = scratch(),
    issuer = undefined,
    hosts = ['localhost'],
    days = 30,
    isAuthority = false,
  } = {},
) {
  mkdirSync(folder, { recursive: true });
  const [certFile, keyFile] = ['pem', 'key'].map((ending) => join(folder, `${name}.${ending}`));
  const openssl = (args, input = undefined) =>
    execFileSync('openssl', args, { input, stdio: 'pipe' });
  const request = openssl(['req', '-new', ...NEW_KEY, '-subj', `/CN=${name}`, '-keyout', keyFile]);
  const extensions = join(scratch(), 'extensions');
  writeFileSync(
    extensions,
    isAuthority
      ? 'basicConstraints=critical,CA:TRUE\nkeyUsage=critical,keyCertSign'
      : `subjectAltName=IP:127.0.0.1,${hosts.map((host) => `DNS:${host}`)}`,
  );
  const signer = issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : ['-key', keyFile];
  openssl(
    ['x509', '-req', ...signer, '-days', String(days), '-extfile', extensions, '-out', certFile],
    request,
  );
  // Servers in containers run as other users.
  chmodSync(keyFile, 0o644);
  return {
    certFile,
    keyFile,
    cert: readFileSync(certFile, 'utf8'),
    key: readFileSync(keyFile, 'utf8'),
  };
}

export const authorityNamed = (name, options = {}) =>
  certify(name, { ...options, isAuthority: true });

/** A run's authority for these bundles, with the `file` and the `ca` that a client gets for each. */
export function runTrusting(...files) {
  const bundles = files.map((file) => bundleAt(file));
  const authority = createAuthority(bundles);
  const copies = bundles.map((bundle) => {
    const file = join(scratch(), 'extended');
    writeFileSync(file, extendedContent(bundle, authority));
    return { file, ca: readFileSync(file, 'utf8') };
  });
  return { authority, copies };
}

/** A key in PEM, or the base64 with which an elliptic one starts in either of its forms. */
const PRIVATE_KEY = /PRIVATE KEY|MIGHAgEAMBMGByqGSM49|MHcCAQEE/;

export function filesWithKeys(folder) {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const files = entries.filter((it) => it.isFile()).map((it) => join(it.parentPath, it.name));
  expect(files).not.toEqual([]);
  return files.filter((file) => PRIVATE_KEY.test(readFileSync(file, 'latin1')));
}
