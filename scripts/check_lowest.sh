#!/usr/bin/env bash
# Run the core's and the tables' tests with each dependency at the lowest version that we allow.
set -euo pipefail
cd "$(dirname "$0")/.."
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
uv venv --quiet --python python3 "$environment"
uv pip install --quiet --python "$environment" --resolution lowest-direct --only-binary numba,numpy \
    --all-extras --no-extra torch --requirements pyproject.toml --group test
uv pip install --quiet --python "$environment" --no-deps --editable .
NUMBA_CACHE_DIR=$environment/numba "$environment/bin/pytest" --quiet tests/core tests/tables "$@"
