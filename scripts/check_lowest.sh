#!/usr/bin/env bash
# Run the core's and the tables' tests with each dependency at the lowest version that we allow.
set -euo pipefail
cd "$(dirname "$0")/.."
environment=$(mktemp -d)
trap 'rm -rf "$environment"' EXIT
install=(uv pip install --quiet --python "$environment")
uv venv --quiet --python python3 "$environment"
"${install[@]}" --resolution lowest-direct --extra distributed --requirements pyproject.toml
"${install[@]}" --no-deps --editable .
"${install[@]}" --constraint requirements.lock hypothesis mpmath openpyxl polars pytest-xdist xlwt
NUMBA_CACHE_DIR=$environment/numba "$environment/bin/pytest" --quiet tests/core tests/tables "$@"
