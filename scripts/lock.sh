#!/usr/bin/env bash
# Regenerate the pinned files from pyproject.toml. Add --upgrade to move to newer releases.
set -euo pipefail
cd "$(dirname "$0")/.."
compile=(uv pip compile --quiet --universal --python-version 3.11 --no-annotate
    --custom-compile-command scripts/lock.sh pyproject.toml)
# PyTorch is left out: which build is right depends on the machine.
"${compile[@]}" --extra distributed --group dev --group manual --generate-hashes --output-file requirements.lock "$@"
"${compile[@]}" --constraint requirements.lock --upgrade --output-file requirements.txt
