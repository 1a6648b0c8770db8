#!/usr/bin/env bash
# Creates .venv with the pinned dependencies. `make` runs it when they change.
set -euo pipefail
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}

fail() { echo "$1" >&2; exit 1; }
pinned() { grep -i "^$1==" requirements.lock; }
pip() { .venv/bin/python -m pip --disable-pip-version-check --quiet "$@"; }

"$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null ||
  fail "Python 3.11 or later is needed. Install it, or name it: make PYTHON=python3.11"
"$python" -c 'import ensurepip, sysconfig, os; os.stat(sysconfig.get_path("include") + "/Python.h")' 2>/dev/null ||
  fail "Python's venv module and headers are needed. On Debian: apt-get install python3-venv python3-dev"
command -v "${CXX:-c++}" >/dev/null ||
  fail "A C++ compiler is needed to build llama.cpp. On Debian: apt-get install build-essential"
if [ "$(uname -sm)" = "Linux x86_64" ] && ! grep -qw avx2 /proc/cpuinfo; then
  fail "This CPU lacks AVX2, the baseline that llama.cpp is built for. Use a newer machine."
fi

[ -x .venv/bin/python ] || "$python" -m venv .venv

wheels=$(appliance/operations/bundling/native-wheels.sh .venv/bin/python \
  "$(pinned llama-cpp-python)" "$(pinned hnswlib)")

echo "Installing the dependencies into .venv."
torch=$(pinned torch)
pip install --no-deps "$torch+cpu" 2>/dev/null ||
  pip install --no-deps --retries 1 --index-url https://download.pytorch.org/whl/cpu "$torch" 2>/dev/null ||
  echo "No CPU build of torch is on offer, so the larger default build is installed."
pip install --no-deps "$wheels"/*.whl
pip install --requirement requirements.lock
pip install --no-deps --editable .
