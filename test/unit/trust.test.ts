import { execFileSync } from 'node:child_process';
import { X509Certificate } from 'node:crypto';
import { rootCertificates } from 'node:tls';
import fc from 'fast-check';
import { createAuthority, extendedContent, hashedFiles } from '../../trust/authority';
import { bundleOf } from '../../trust/bundle';
import { writeJavaStore } from '../../trust/java-store';
import { replacePaths } from '../../trust/mentions';
import { authorityNamed, certify } from '../support/certificates';

const pem = (...parts) => bundleOf(Buffer.from(parts.join('\n')));

test('a bundle gets a stand-in for each root that it holds, and for no other', () => {
  const someRoots = fc.subarray(rootCertificates.slice(0, 6), { minLength: 1 });
  fc.assert(
    fc.property(fc.array(someRoots, { minLength: 1, maxLength: 4 }), (lists) => {
      const bundles = lists.map((roots) => pem(...roots));
      const authority = createAuthority(bundles);
      for (const bundle of bundles) {
        const extended = bundleOf(extendedContent(bundle, authority));
        const added = authority.standIns.filter((it) => extended.roots.includes(it.certificate));
        expect(added.flatMap(({ roots }) => roots).sort()).toEqual(bundle.roots.toSorted());
        expect(extended.roots.slice(0, bundle.roots.length)).toEqual(bundle.roots);
      }
    }),
    { seed: 1, numRuns: 30 },
  );
});

test('a stand-in in a hashed folder has the name that OpenSSL looks for', () => {
  const bundle = pem(rootCertificates[0]);
  const [[name, input]] = hashedFiles(bundle, createAuthority([bundle]));
  const hash = execFileSync('openssl', ['x509', '-noout', '-hash'], { input, encoding: 'utf8' });
  expect(name).toBe(`${hash.trim()}.0`);
});

test("a file with a key, or with a server's chain, is no bundle", () => {
  const own = authorityNamed('own');
  const leaf = certify('shop', { issuer: own });
  expect(pem('# Our authority', own.cert).roots).toHaveLength(1);
  expect([pem(own.cert, own.key), pem(leaf.cert, own.cert), pem(leaf.cert), pem('')]).toEqual([
    null,
    null,
    null,
    null,
  ]);
});

test.each([
  ['a script', (root) => `const ca = \`\n${root}\n\`;`],
  ['a shell script', (root) => `cat >ca.pem <<END\n${root}\nEND`],
  ['YAML', (root) => `ca: |\n${root.replace(/^/gm, '  ')}`],
  ['JSON', (root) => JSON.stringify({ ca: root })],
  ['a file of variables', (root) => `CA="${root}"`],
])('%s that holds a certificate is no bundle', (_, around) => {
  expect(pem(around(rootCertificates[0]))).toBeNull();
});

test('a bundle may have titles, comments and the line ends of Windows', () => {
  const text = `Our root\n========\n${rootCertificates[0]}\n\n# The end\n`;
  expect(pem(text.replaceAll('\n', '\r\n')).roots).toHaveLength(1);
});

test('a damaged file is a bundle or is none, and never an error', () => {
  const [root] = rootCertificates;
  const files = [Buffer.from(root), writeJavaStore([new X509Certificate(root).raw], 'changeit')];
  expect(files.map((file) => bundleOf(file).roots.length)).toEqual([1, 1]);
  fc.assert(
    fc.property(fc.constantFrom(...files), fc.nat(), fc.nat(255), (file, at, byte) => {
      const damaged = Buffer.from(file).fill(byte, at % file.length, (at % file.length) + 1);
      const bundle = bundleOf(damaged);
      if (bundle) expect(createAuthority([bundle]).standIns).toHaveLength(1);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test.each([
  ['my certs/ca.pem', '/copy'],
  ['postgres://db/shop?sslrootcert=ca.pem&x=1', 'postgres://db/shop?sslrootcert=/copy&x=1'],
  ['curl --cacert "ca.pem" other/ca.pem', 'curl --cacert "/copy" other/ca.pem'],
])('the bundle in %s is replaced', (text, expected) => {
  const isBundle = (path) => ['ca.pem', 'my certs/ca.pem'].includes(path);
  expect(replacePaths(text, (path) => (isBundle(path) ? '/copy' : undefined))).toBe(expected);
});
