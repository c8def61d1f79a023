// The licences of the packages inside a bundle must travel with it.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';

/** Code of others that a package carries, and that its own licence file leaves out. */
const CARRIED = {
  undici: ['Its llhttp build is under the same terms, and is copyright Fedor Indutny, 2018.'],
};

/** Builds a bundle, and writes those licences beside it. */
export async function buildWithNotices(options) {
  const { metafile } = await build({ ...options, metafile: true });
  const folders = Object.keys(metafile.inputs).flatMap(
    (input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? [],
  );
  const notices = [...new Set(folders)].sort().map(noticeOf);
  writeFileSync(`${options.outfile}.LICENSES.txt`, notices.join(`\n${'-'.repeat(80)}\n\n`));
}

function noticeOf(folder) {
  const read = (file) => readFileSync(join(folder, file), 'utf8').trim();
  const { name, version, license } = JSON.parse(read('package.json'));
  const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  if (files.length === 0) throw new Error(`${name} is bundled, but has no licence file`);
  return `${[`${name} ${version} (${license})`, ...files.map(read), ...(CARRIED[name] ?? [])].join('\n\n')}\n`;
}
