// What `npm test`, `yarn e2e` and the like come to, as a shell script.
import { posix } from 'node:path';
import { z } from 'zod';
import { shellWord } from '../../../config/command';
import { asWritten, type ShellWord } from '../runners/shell-words';

/** Reads a file where the test runs. Undefined if it is not there. */
export type ReadProjectFile = (path: string) => Promise<string | undefined>;

export interface PackageScript {
  /** With its arguments, and the scripts that run before and after it. */
  script: string;
  folder: string;
  /** The command that runs a script as the package manager would have. */
  launch(script: string): string;
}

const MANAGERS = ['npm', 'yarn', 'pnpm'];
const QUIET = /^(-s|-q|--silent|--quiet|--if-present|--loglevel=.*)$/;
const FOLDER_OPTIONS = ['--prefix', '--cwd', '--dir', '-C'];

const packageFile = z.object({
  name: z.string().optional(),
  version: z.string().optional(),
  config: z.unknown().optional(),
  scripts: z.record(z.string(), z.string()),
});

/** As npm does it: the programs of this package, and of each folder above, come first. */
const PACKAGE_PATH =
  'heckler_dir=$PWD heckler_bins=; while [ -n "$heckler_dir" ]; do heckler_bins="$heckler_bins$heckler_dir/node_modules/.bin:"; heckler_dir=${heckler_dir%/*}; done; export PATH="$heckler_bins/node_modules/.bin:$PATH"';

export async function packageScript(
  words: ShellWord[],
  cwd: string,
  read: ReadProjectFile,
): Promise<PackageScript | undefined> {
  const asked = scriptAskedFor(words);
  if (!asked) return undefined;
  const { manager, name, args, prefix } = asked;
  const folder = posix.join(cwd, prefix);
  const found = parsePackage(await read(posix.join(folder, 'package.json')));
  const main = found?.scripts[name];
  if (!found || main === undefined) return undefined;

  const npmrc = (await read(posix.join(folder, '.npmrc'))) ?? '';
  const isNewYarn =
    manager === 'yarn' && (await read(posix.join(folder, '.yarnrc.yml'))) !== undefined;
  const hasHooks = !isNewYarn && !/^\s*ignore-scripts\s*=\s*true/m.test(npmrc);
  const hook = (when: string): string[] => {
    const script = found.scripts[`${when}${name}`];
    return hasHooks && script ? [script] : [];
  };
  const steps = [...hook('pre'), `${main} ${asWritten(args)}`, ...hook('post')];
  const script = steps.map((step) => `(${step}\n)`).join(' && ');

  const needsManager =
    isNewYarn ||
    found.config !== undefined ||
    script.includes('npm_') ||
    /^\s*(node-options|script-shell|shell-emulator)\s*=/m.test(npmrc);
  const variables = [
    `npm_lifecycle_event=${shellWord(name)}`,
    `npm_package_name=${shellWord(found.name ?? '')}`,
    `npm_package_version=${shellWord(found.version ?? '')}`,
    'npm_package_json="$PWD/package.json"',
  ];
  const enter = `export INIT_CWD="$PWD"; cd ${shellWord(prefix)} || exit`;
  const launch = (text: string): string => {
    const named = `export ${variables.join(' ')}; ${text}`;
    const viaManager = `${manager} exec ${manager === 'npm' ? '' : 'sh '}-c ${shellWord(named)}`;
    return `sh -c ${shellWord(`${enter}; ${needsManager ? viaManager : `${PACKAGE_PATH}; ${named}`}`)}`;
  };
  return { script, folder, launch };
}

/** Undefined where an option that is not known here may change which script runs, or how. */
function scriptAskedFor(
  words: ShellWord[],
): { manager: string; name: string; args: ShellWord[]; prefix: string } | undefined {
  const [first, ...rest] = words;
  const manager = posix.basename(first?.text ?? '');
  if (!MANAGERS.includes(manager)) return undefined;
  let prefix = '.';
  let name: string | undefined;
  let saidRun = false;
  const args: ShellWord[] = [];
  for (let word = rest.shift(); word; word = rest.shift()) {
    const [option = '', value] = word.text.split(/=(.*)/);
    if (word.text === '--') args.push(...rest.splice(0));
    // npm takes the options after a script's name for its own, and the others pass them on.
    else if (name !== undefined && (manager !== 'npm' || !option.startsWith('-'))) args.push(word);
    else if (QUIET.test(word.text)) continue;
    else if (FOLDER_OPTIONS.includes(option)) prefix = value ?? rest.shift()?.text ?? '.';
    else if (option.startsWith('-')) return undefined;
    else if (!saidRun && /^run(-script)?$/.test(word.text)) saidRun = true;
    else if (!saidRun && /^(test|tst|t)$/.test(word.text)) name = 'test';
    else if (saidRun || manager !== 'npm') name = word.text;
    else return undefined;
  }
  return name === undefined ? undefined : { manager, name, args, prefix };
}

function parsePackage(text = ''): z.output<typeof packageFile> | undefined {
  try {
    return packageFile.parse(JSON.parse(text.replace(/^\uFEFF/, '')));
  } catch {
    return undefined;
  }
}
