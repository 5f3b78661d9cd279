#!/usr/bin/env bash
# Tests how the launcher installs its environment, with a mock installer and downloader. Nothing is downloaded.
set -euo pipefail

source_root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checkout="$work/my checkout"
mkdir -p "$checkout" "$work/bin" "$work/else where"
cp -r "$source_root"/{motes,env,environment.yml} "$checkout"
for tool in awk bash cat chmod cp cut dirname env getconf ln mkdir mv readlink rm sleep touch uname flock sha256sum shasum; do
  if path=$(command -v $tool); then ln -s "$path" "$work/bin/"; fi
done

launch() {
  status=0
  (cd "$work/else where" && env -i PATH="$work/bin" HOME="$work" MOTES_CUDA=0 "$@") >"$work/out" 2>"$work/err" || status=$?
}

expect() {
  "${@:2}" && return
  echo "FAILED: $1"
  cat "$work/out" "$work/err"
  exit 1
}

mock() {
  { echo '#!/usr/bin/env bash' && cat; } >"$1"
  chmod +x "$1"
}

mock "$work/bin/curl" <<'SCRIPT'
echo 'not micromamba' >"${@: -2:1}"
SCRIPT
launch "$checkout/motes" build
expect 'a download with the wrong checksum is refused' grep -q 'does not match its checksum' "$work/err"
expect '...with exit status 1' test $status = 1
expect '...and deleted' test -z "$(ls "$work/.cache/motes/bin")"

# The mock cmake and ninja build a program that prints its working directory and its arguments.
mock "$work/tool" <<'SCRIPT'
[[ $1 == -S ]] || { echo 'ninja: no work to do.' && exit; }
touch "$4/build.ninja"
printf '#!/usr/bin/env bash\necho "$PWD|$1|$2"\n' >"$4/motes"
chmod +x "$4/motes"
SCRIPT
mock "$work/bin/conda" <<'SCRIPT'
echo "$*" >>"$HOME/installs"
[[ -z ${UNSOLVABLE:-} ]] || { printf 'Could not solve for environment specs\n└─ glad =0.1 * does not exist\n' >&2 && exit 1; }
mkdir -p "$4/bin"
[[ -z ${INTERRUPT:-} ]] || { touch "$4/incomplete" && kill -KILL $$; }
cp "$HOME/tool" "$4/bin/cmake"
cp "$HOME/tool" "$4/bin/ninja"
SCRIPT
launch UNSOLVABLE=1 "$checkout/motes" build
expect 'a package without a build is named' grep -q 'no usable build for .* of: glad=0.1[.] ' "$work/err"
launch INTERRUPT=1 "$checkout/motes" build
expect 'an interrupted installation fails' grep -q 'did not finish' "$work/err"

rm "$work/installs"
launch "$checkout/motes" run 'two words'
expect 'the next run recovers, in the working directory of the caller' test "$(cat "$work/out")" = "$work/else where|run|two words"
expect '...from a clean slate' test -z "$(find "$work/.cache" -name incomplete)"
expect '...without CUDA' test -z "$(grep cuda "$work/installs")"

ln -s "$checkout/motes" "$work/link"
launch "$work/link" scenes
expect 'an up-to-date launch is silent, also through a symlink' test $status = 0 -a ! -s "$work/err"
expect '...and installs nothing' test "$(wc -l <"$work/installs")" -eq 1

launch MOTES_CUDA=1 "$checkout/motes" build
expect 'CUDA is installed on request' grep -q 'cuda-nvcc' "$work/installs"
launch MOTES_CUDA=yes "$checkout/motes" build
expect 'an invalid MOTES_CUDA is a usage error' test $status = 2

mkdir -p "$work/system/proc/driver/nvidia"
with_driver() {
  echo "NVRM version: NVIDIA UNIX x86_64 Kernel Module  $1  Wed Jun  1 2022" >"$work/system/proc/driver/nvidia/version"
  launch MOTES_CUDA= MOTES_SYSTEM_ROOT="$work/system" "${@:2}" "$checkout/motes" build
}
built_for() { [[ $status == 0 && $(<"$checkout/build/configured-for") == *" $1 "* ]]; }
with_driver 470.256.02
expect 'an old driver gets a build for the CPU' built_for cpu
expect '...with the reason' grep -q 'driver is version 470.256, and CUDA 12 needs driver 525' "$work/err"
with_driver 525.60.13
expect 'a recent driver gets CUDA' built_for cuda
expect '...and the step is shown' grep -q 'step 2 of 3' "$work/err"
with_driver 525.60.13 CONDA_OVERRIDE_CUDA=11.4 MOTES_CUDA=1
expect "conda's own override counts as an old driver" built_for cpu

mock "$work/bin/nvidia-smi" <<'SCRIPT'
printf '%s\n' $CAPABILITIES
SCRIPT
with_driver 550.54.14 CAPABILITIES='5.2 5.0'
expect 'a GTX 970 and a GTX 750 get no CUDA' built_for cpu
expect '...with the reason' grep -q 'WebGPU in place of CUDA' "$work/err"
with_driver 550.54.14 CAPABILITIES='5.2 12.0'
expect '...unless there is a newer card too' built_for cuda

launch_on() {
  rm -rf "$work/bin/uname" "$work/installs" "$work"/.cache/motes/env-*
  mock "$work/bin/uname" <<<"[[ \$1 == -m ]] && echo $2 || echo $1 $2"
  launch "$checkout/motes" build
}
launch_on Linux x86_64
expect "the C library's version is limited" test "$(grep -o 'sysroot[^ ]*' "$work/installs")" = 'sysroot_linux-64<=2.34'
launch_on Linux aarch64
expect '...on Arm too' test "$(grep -o 'sysroot[^ ]*' "$work/installs")" = 'sysroot_linux-aarch64<=2.34'
expect '...which gets GLAD 2' test "$(grep -o 'glad[^ ]*' "$work/installs")" = glad2-cmake
launch_on Darwin arm64
expect 'Apple silicon gets no package that it lacks' test -s "$work/installs" -a -z "$(grep -e httplib -e libgl -e sysroot "$work/installs")"

# As on macOS. The owner of this lock has ended.
rm -f "$work/bin/flock"
ln -s "$(bash -c 'echo $$')" "$checkout/build/lock.owner"
launch "$checkout/motes" build
expect 'without flock, a stale lock is taken over and released' test $status = 0 -a ! -L "$checkout/build/lock.owner"
sleep 2 &
ln -s $! "$checkout/build/lock.owner"
launch "$checkout/motes" build
expect '...and a live one is waited for' grep -q 'waiting for another build' "$work/err"

# shellcheck source=env/progress.sh
source "$source_root/env/progress.sh"
plan=$(printf '[%s/4] Building CXX object a.o\n' 1 2 3 4)
SECONDS=0
expect 'the build shows the time left, and keeps messages' test "$(show_progress "$plan" <<<"$plan"$'\nerror: 100%' | grep -c -e 'about .* left' -e 'error: 100%')" = 3
