#!/usr/bin/env bash
# Builds the wheel, and uses it from outside the checkout, in a process that has the system's libstdc++ loaded.
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$source/motes" wheel --quiet --wheel-dir "$work"
"$source/motes" python -m venv --system-site-packages --without-pip venv
venv/bin/python -m pip install --quiet --no-index motes-*-manylinux_2_34_*.whl
bash "$source/tests/glibc_test.sh" venv/lib/python3.??/site-packages/motes
env -i venv/bin/motes run --scene plummer -n 100 --steps 2 --json | grep -c '"steps": 2'
env -i venv/bin/python - <<'PYTHON'
import ctypes, glob, importlib.metadata, os, sys

for path in glob.glob("/usr/lib/*/libstdc++.so.6"):
    ctypes.CDLL(path)
import motes

assert motes.__file__.startswith(os.getcwd())
assert motes.__version__ == importlib.metadata.version("motes")
sim = motes.Sim("plummer", n=33, backend="cpu")
sim.step(2)
sim.save("a.hdf5")
assert (motes.Sim(file="a.hdf5", backend="cpu").position == sim.position).all()
loaded = {line.split()[-1] for line in open("/proc/self/maps") if ".so" in line}
foreign = [path for path in loaded if not path.startswith((os.getcwd(), sys.base_prefix, "/usr/lib", "/lib"))]
assert not foreign, foreign
assert any("wgpu_native" in path and path.startswith(os.getcwd()) for path in loaded)
assert glob.glob(os.path.dirname(motes.__file__) + "/share/doc/motes/licences/wgpu-native/LICENSE*")
PYTHON
