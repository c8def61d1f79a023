import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../support/heckler';

/** The first release. */
export const RELEASE = 'eb823f6';
export const LATEST_RELEASE = '715d8b3';

/** Builds a release from git's history the first time. BENCH_RELEASED names a built checkout instead. */
export function releasedCli(commit = RELEASE): string {
  const checkout = process.env.BENCH_RELEASED ?? join(repository, '.cache', commit);
  const cli = join(checkout, 'dist', 'heckler.cjs');
  if (existsSync(cli)) return cli;

  mkdirSync(checkout, { recursive: true });
  const archive = execFileSync('git', ['archive', commit], {
    cwd: repository,
    maxBuffer: 2 ** 28,
  });
  execFileSync('tar', ['-x'], { cwd: checkout, input: archive });
  // Installing builds too, through the `prepare` script.
  const install = ['ci', '--include=dev', '--prefer-offline', '--no-audit', '--no-fund'];
  execFileSync('npm', install, { cwd: checkout, stdio: 'pipe' });
  return cli;
}
