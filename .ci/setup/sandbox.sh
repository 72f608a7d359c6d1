#!/usr/bin/env bash
# Podman for the container back end, and Debian's older bubblewrap, which has no overlay flags.
set -euo pipefail

if ! command -v podman >/dev/null || ! command -v runc >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq podman runc
fi

if [ ! -x /usr/local/old-bubblewrap/usr/bin/bwrap ]; then
  cd "$(mktemp -d)"
  apt-get update -qq
  oldest=$(apt-cache madison bubblewrap | awk '{ print $3 }' | sort -V | head -1)
  apt-get download -qq "bubblewrap=$oldest"
  dpkg-deb -x bubblewrap_*.deb /usr/local/old-bubblewrap
  rm -r "$PWD"
fi
