#!/usr/bin/env bash
# Chromium and Firefox for the report page, and xmllint for the JUnit schema.
set -euo pipefail

if ! command -v chromium >/dev/null || ! command -v firefox-esr >/dev/null || ! command -v xmllint >/dev/null; then
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends chromium firefox-esr fonts-dejavu-core libxml2-utils
fi
