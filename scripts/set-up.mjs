// Makes a fresh clone ready to run: installs what is missing, then builds Heckler and the demo.
import { execSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const { dependencies, devDependencies } = JSON.parse(readFileSync('package.json', 'utf8'));
const installed = Object.keys({ ...dependencies, ...devDependencies }).every((name) =>
  existsSync(`node_modules/${name}`),
);

try {
  // Installing builds too, through the `prepare` script.
  const command = installed
    ? 'node scripts/build.mjs'
    : 'npm ci --include=dev --prefer-offline --no-audit --no-fund';
  execSync(command, { stdio: 'inherit' });
  execSync('node demo-tartan/build.mjs', { stdio: 'inherit' });
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
