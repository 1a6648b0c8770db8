#!/usr/bin/env bash
# Usage: native-wheels.sh PYTHON llama-cpp-python==VERSION hnswlib==VERSION
# Prints the folder that holds those wheels, built for the CPU baseline. Compiles them only once.
set -euo pipefail
python=$1
shift
flags=$(dirname "$0")/../../provisioning/native-build.env

# Kept outside pip's cache, which cannot tell these wheels from ones built for another CPU.
key=$({ echo "$@"; cat "$flags"; "$python" -V; uname -m; } | cksum | cut -d' ' -f1)
wheels=${XDG_CACHE_HOME:-$HOME/.cache}/appliance/wheels-$key
if [ ! -d "$wheels" ]; then
  echo "Compiling llama.cpp and hnswlib for AVX2. This takes several minutes, once." >&2
  set -a
  . "$flags"
  CMAKE_BUILD_PARALLEL_LEVEL=$(getconf _NPROCESSORS_ONLN)
  "$python" -m pip --disable-pip-version-check --quiet wheel --no-deps --no-cache-dir \
    --no-binary llama-cpp-python,hnswlib --wheel-dir "$wheels.partial" "$@" >&2
  mv "$wheels.partial" "$wheels"
fi
echo "$wheels"
