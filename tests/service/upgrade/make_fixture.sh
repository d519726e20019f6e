#!/usr/bin/env bash
# Writes release-0.1.0.tar.xz with the code of release 0.1.0. The tests need only the result.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
root="$here/../../.."
release="$(mktemp -d)"
trap 'rm -rf "$release"' EXIT
git -C "$root" archive 027c461 | tar -x -C "$release"
cd "$release"
mkdir fixture
PYTHONPATH="$release" "$root/.venv/bin/python" "$here/run_release.py" fixture
tar -c --owner=0 --group=0 --numeric-owner -C fixture . | xz -9e >"$here/release-0.1.0.tar.xz"
