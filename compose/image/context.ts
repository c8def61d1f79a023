import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { HecklerError, messageOf } from '../../wire/errors';
import { FATAL_EXIT_CODE, LOG_PREFIXES, READY_FILE } from '../../wire/sidecar-process';
import { packageRoot } from '../../host/package-root';

// Ordered from the layer that changes least to the one that changes most.
const DOCKERFILE = `FROM node:24-slim
RUN apt-get update \\
 && apt-get install -y --no-install-recommends iptables \\
 && rm -rf /var/lib/apt/lists/*
COPY koffi /heckler/node_modules/koffi
COPY bin /usr/local/bin
RUN chmod 755 /usr/local/bin/heckler-*
ENTRYPOINT ["heckler-sidecar"]
COPY sidecar.cjs files.cjs /heckler/
`;

// The service lives in this container's network namespace, so the container must outlive a crash.
const ENTRYPOINT = `#!/bin/sh
trap 'exit 0' TERM INT
while :; do
  rm -f ${READY_FILE}
  node --max-semi-space-size=8 --v8-pool-size=1 /heckler/sidecar.cjs &
  wait $!
  code=$?
  rm -f ${READY_FILE}
  [ $code -ne ${FATAL_EXIT_CODE} ] || exit $code
  echo "${LOG_PREFIXES.restart} the sidecar's process ended with code $code"
  sleep 0.1
done
`;

const READY = `#!/bin/sh
test -e ${READY_FILE}
`;

const KOFFI_FILES = [
  'package.json',
  'LICENSE.txt',
  'index.js',
  'build/koffi/linux_x64/koffi.node',
  'build/koffi/linux_arm64/koffi.node',
];

/** Every file that the sidecar's image is built from, by its path in the build context. */
export function buildContext(): Map<string, Buffer | string> {
  const root = packageRoot();
  try {
    const koffi = dirname(createRequire(join(root, 'package.json')).resolve('koffi'));
    return new Map<string, Buffer | string>([
      ['Dockerfile', DOCKERFILE],
      ['bin/heckler-sidecar', ENTRYPOINT],
      ['bin/heckler-ready', READY],
      ['sidecar.cjs', readFileSync(join(root, 'dist', 'sidecar.cjs'))],
      ['files.cjs', readFileSync(join(root, 'dist', 'files.cjs'))],
      ...KOFFI_FILES.map((file) => [`koffi/${file}`, readFileSync(join(koffi, file))] as const),
    ]);
  } catch (error) {
    throw new HecklerError(
      'incomplete-package',
      "Heckler's package lacks a file of the sidecar's image.",
      'Install Heckler again, or in a checkout of it run "npm run build".',
      messageOf(error),
    );
  }
}
