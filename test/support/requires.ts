import { spawnSync } from 'node:child_process';

const works = (...command) =>
  spawnSync(command[0], command.slice(1), { stdio: 'ignore', timeout: 60_000 }).status === 0;

/** Debian's Python, which sees the python3-* packages even when another comes first on PATH. */
export const python = works('/usr/bin/python3', '--version') ? '/usr/bin/python3' : 'python3';

function isPresent(need) {
  if (need === 'docker') return works('docker', 'info') && works('docker', 'compose', 'version');
  if (need === 'pre_start') {
    const input = 'services: {app: {image: any, pre_start: [{command: any}]}}';
    return (
      spawnSync('docker', ['compose', '-p', 'any', '-f', '-', 'config'], { input }).status === 0
    );
  }
  if (need === 'tmpfs') return works('unshare', '--mount', 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt');
  if (need.startsWith('python:')) return works(python, '-c', `import ${need.slice(7)}`);
  return works('sh', '-c', 'command -v "$0"', need);
}

/**
 * A `describe` for suites that need something outside npm: `docker` (an engine with Compose),
 * `pre_start` (a Compose with those hooks), `tmpfs` (the right to mount one), `python:MODULE`, or a program. When one is missing the suite
 * is skipped aloud, or fails in CI.
 */
export function describeWith(needs, title, suite) {
  const missing = needs.filter((need) => !isPresent(need)).join(', ');
  if (!missing) return describe(title, suite);
  if (process.env.CI === 'true') {
    return test(title, () => {
      throw new Error(`CI must run this suite, but lacks: ${missing}`);
    });
  }
  process.stderr.write(`SKIPPED ${title}: needs ${missing}\n`);
  return test.skip(`${title} (needs ${missing})`, suite);
}
