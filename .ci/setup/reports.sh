#!/usr/bin/env bash
# Chromium for the report page, and xmllint for the JUnit schema.
set -euo pipefail

if ! command -v chromium >/dev/null || ! command -v xmllint >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium fonts-dejavu-core libxml2-utils
fi
