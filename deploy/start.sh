#!/bin/sh
# Run a command in the container, with the code that was compiled when the image was built.
set -eu
NUMBA_CPU_NAME=$(/opt/nngp/cpu.sh)
export NUMBA_CPU_NAME NUMBA_CPU_FEATURES="" NUMBA_CACHE_DIR=/tmp/compiled
# Numba reads a cache only where it could also write.
cp -RT /opt/nngp/compiled "$NUMBA_CACHE_DIR" ||
    echo "/tmp is not writable, so the kernels will be compiled afresh. Mount a tmpfs there." >&2
exec "$@"
