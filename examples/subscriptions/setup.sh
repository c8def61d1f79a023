#!/usr/bin/env bash
# Installs the Python packages into vendor/ and creates the development certificates.
set -euo pipefail
cd "$(dirname "$0")"

tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT

if ! cmp -s requirements.txt vendor/.requirements; then
  rm -rf vendor
  if command -v micromamba >/dev/null; then
    mapfile -t packages < <(sed 's/\[.*\]//' requirements.txt | tr '[:upper:]' '[:lower:]')
    micromamba create -q -y -p "$tmp/env" -c conda-forge python=3.11 cryptography "${packages[@]}"
    cp -RL "$tmp/env/lib/python3.11/site-packages" vendor
    rm -rf vendor/{boto3,botocore,s3transfer,pip,setuptools,wheel}{,-*}
    # conda's cryptography links to conda's OpenSSL, which is newer than the image's.
    mkdir vendor/.libs
    cp -L "$tmp"/env/lib/lib{ssl,crypto}.so.3 vendor/.libs/
  else
    python3 -m pip install --quiet --target vendor --python-version 3.11 --only-binary :all: \
      --platform "manylinux2014_$(uname -m | sed s/arm64/aarch64/)" -r requirements.txt
  fi
  find vendor -name '*.js' -delete # browser assets, which the service never serves
  cp requirements.txt vendor/.requirements
fi

if ! openssl x509 -checkend 86400 -in certs/stripe.pem >/dev/null 2>&1; then
  mkdir -p certs
  openssl req -x509 -newkey rsa:2048 -nodes -days 825 -subj '/CN=Subscriptions development CA' \
    -addext 'keyUsage=critical,keyCertSign' -keyout "$tmp/ca.key" -out certs/ca.pem 2>/dev/null
  openssl req -newkey rsa:2048 -nodes -subj /CN=stripe \
    -keyout certs/stripe.key -out "$tmp/stripe.csr" 2>/dev/null
  openssl x509 -req -in "$tmp/stripe.csr" -days 825 -CA certs/ca.pem -CAkey "$tmp/ca.key" \
    -set_serial 1 -extfile <(printf 'subjectAltName=DNS:stripe\nextendedKeyUsage=serverAuth\n') \
    -out certs/stripe.pem 2>/dev/null
  chmod 644 certs/*.pem
fi
