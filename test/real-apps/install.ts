// Installing needs a route out and no engine. Loading an image needs an engine and no route out.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/heckler';
import { installed, type RealApp } from './apps';

const source = (...path: string[]) => join(repository, 'test', 'real-apps', ...path);

const run = (program: string, args: string[], cwd = installed()) =>
  execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });

/** Brings the app's project folder up to date, and downloads only what has changed. */
export function install({ name, debian }: RealApp) {
  const project = installed(name);
  cpSync(source(name), project, { recursive: true });
  cpSync(source('fakes'), join(project, 'fakes'), { recursive: true });

  download(`${name}.npm`, readFileSync(join(project, 'package.json'), 'utf8'), () =>
    run('npm', ['install', '--ignore-scripts', '--no-audit', '--no-fund'], project),
  );
  if (!debian) return;
  const answers = `--essential-hook=echo '${debian.debconf ?? ''}' | chroot "$1" debconf-set-selections`;
  const packages = `--include=${debian.packages}`;
  download(`${name}.debian`, JSON.stringify(debian), () =>
    run('mmdebstrap', ['--variant=minbase', packages, answers, 'bookworm', `${name}.tar`]),
  );
}

/** A stamp holds what was asked for by the last download that finished. */
function download(part: string, wanted: string, fetch: () => void) {
  const stamp = installed(`${part}.stamp`);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.error(`  Downloading the packages of ${part}.`);
  try {
    fetch();
  } catch (error) {
    const next = 'Run `npm run bench -- real-apps --install` where there is a route out.';
    throw new Error(`${error.message.slice(-2000)}\n  ${next}`);
  }
  writeFileSync(stamp, wanted);
}

/** Gives the engine the image that `install` made, unless it has that one already. */
export function loadImage({ name, debian }: RealApp) {
  if (!debian) return;
  const [image, tar] = [`heckler-bench/${name}`, installed(`${name}.tar`)];
  const label = `made=${statSync(tar).mtimeMs}`;
  if (run('docker', ['images', '--quiet', `--filter=label=${label}`, image])) return;
  const path = 'ENV PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
  run('docker', ['import', '--change', path, '--change', `LABEL ${label}`, tar, image]);
}
