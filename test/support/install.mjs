// node test/support/install.mjs FOLDER
// Installs the working tree as a user would: in FOLDER/tarball from `npm pack`, and in FOLDER/git
// from a git URL, beside an example app. It needs a registry, so .ci/run calls it before its tests lose their route out.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';

const repository = fileURLToPath(new URL('../..', import.meta.url));
const folder = resolve(process.argv[2]);
const source = join(folder, 'source');

// Under `npm test`, these would point another npm at this checkout.
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_config_.*prefix$/.test(name)),
);
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8' });

function commitWorkingTree() {
  for (const file of run(repository, 'git', 'ls-files', '-zco', '--exclude-standard').split('\0')) {
    if (file && existsSync(join(repository, file)))
      cpSync(join(repository, file), join(source, file));
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  run(source, 'git', 'init', '--quiet');
  run(source, 'git', 'add', '.');
  run(source, 'git', ...identity, 'commit', '--no-gpg-sign', '--message', 'Copy');
}

function pack() {
  symlinkSync(join(repository, 'node_modules'), join(source, 'node_modules'));
  return join(source, run(source, 'npm', 'pack', '--silent').trim());
}

function install(name, from) {
  const project = join(folder, name);
  mkdirSync(project);
  writeFileSync(join(project, 'package.json'), '{"private": true}');
  // With --engine-strict, a package that does not support this Node is an error.
  const flags = ['--save-dev', '--engine-strict', '--prefer-offline', '--no-audit', '--no-fund'];
  run(project, 'npm', 'install', ...flags, from);
}

commitWorkingTree();
install('git', `git+${pathToFileURL(source)}`);
install('tarball', pack());
cpSync(join(source, 'examples/storefront'), join(folder, 'storefront'), { recursive: true });
run(join(folder, 'storefront'), './setup.sh');
