#!/usr/bin/env bash
# Copies the browser libraries and their licences from the npm registry into static/vendor.
# The copies are committed, so only whoever changes a version here needs npm.
set -euo pipefail
vendor="$(cd "$(dirname "$0")" && pwd)/static/vendor"
scratch="$(mktemp -d)"
trap 'rm -rf "$scratch"' EXIT

copy() {
  local name="$1" version="$2" archive
  shift 2
  archive="$(npm pack --silent --pack-destination "$scratch" "$name@$version")"
  mkdir -p "$scratch/$name" "$vendor/$name"
  tar -xzf "$scratch/$archive" -C "$scratch/$name" --strip-components 1
  (cd "$scratch/$name" && cp "$@" "$vendor/$name/")
}

rm -rf "$vendor"
copy d3 7.9.2 dist/d3.min.js LICENSE
copy swagger-ui-dist 5.36.0 swagger-ui-bundle.js swagger-ui.css LICENSE NOTICE swagger-ui-bundle.js.LICENSE.txt
