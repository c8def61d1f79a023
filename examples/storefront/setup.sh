#!/usr/bin/env bash
# Installs the packages that the image and the tests need.
set -euo pipefail
cd "$(dirname "$0")"

if ! cmp -s package-lock.json node_modules/.installed-lock; then
  npm ci --include=dev --ignore-scripts --no-audit --no-fund
  cp package-lock.json node_modules/.installed-lock
fi
