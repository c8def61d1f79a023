// The repository's TypeScript as the structural rules see it. It is read once in each lint.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import ts from 'typescript';

const NOT_SOURCE = /^(\.|(node_modules|dist|test|examples)$)/;
const EXPORTED_TYPE = /^export (?:abstract )?(?:interface|type|class|enum) (\w+)/gm;

/** The file that a relative import names, as a path from the root. */
export function resolveImport(root, from, specifier) {
  if (!specifier.startsWith('.')) return undefined;
  const path = posix.join(posix.dirname(from), specifier);
  const candidates = [`${path}.ts`, `${path}.tsx`, `${path}/index.ts`];
  return candidates.find((candidate) => existsSync(posix.join(root, candidate))) ?? path;
}

function filesIn(root, folder) {
  return readdirSync(posix.join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.isDirectory()) return NOT_SOURCE.test(entry.name) ? [] : filesIn(root, path);
    return /\.tsx?$/.test(entry.name) ? [path] : [];
  });
}

function describe(root, file) {
  const text = readFileSync(posix.join(root, file), 'utf8');
  const { importedFiles } = ts.preProcessFile(text);
  return {
    file,
    imports: importedFiles.flatMap(({ fileName }) => resolveImport(root, file, fileName) ?? []),
    types: [...text.matchAll(EXPORTED_TYPE)].map(([, name]) => name),
  };
}

const read = new Map();

/** Each source file, with the files that it imports and the type names that it exports. */
export function sourcesIn(root) {
  if (!read.has(root))
    read.set(
      root,
      filesIn(root, '.').map((file) => describe(root, file)),
    );
  return read.get(root);
}
