#!/usr/bin/env bash
# The checks behind `./motes check [FILE...]`, which provides the tools and passes the build's environment first.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$1
shift

sources=("$@")
if ((${#sources[@]} == 0)); then
  while read -r file; do sources+=("$file"); done < <(find sim render app examples tests -name '*.[ch]pp' -o -name '*.inl' -o -name '*.cu' -o -name '*.cuh')
  shellcheck --external-sources motes .ci/run env/*.sh tests/*.sh app/thumbnails/*.sh
fi
clang-format --dry-run --Werror "${sources[@]}"

# clang-tidy cannot read nvcc's command lines, and some files belong to other builds, so all get these flags.
flags=(-std=c++20 -I. -Ibuild/generated -isystem "$prefix/include" -fopenmp -DMOTES_CUDA=1 -DMOTES_VERSION='"v"' -DMOTES_BUILD='"b"'
 -DHWY_COMPILE_ONLY_STATIC)
if [[ $(uname -s) == Linux ]]; then
  flags+=(--gcc-install-dir="$(dirname "$("$prefix/bin/c++" -print-libgcc-file-name)")" --sysroot="$("$prefix/bin/c++" -print-sysroot)")
fi
cuda=$(echo "$prefix"/targets/*)
# Clang's CUDA wrapper includes this header of cuRAND, which nothing here uses.
mkdir -p build/lint && touch build/lint/curand_mtgp32_kernel.h

clang --no-default-config -x c++-header app/precompiled.hpp "${flags[@]}" -Wno-pragma-once-outside-header -fpch-instantiate-templates -o build/lint/precompiled.pch

tidy() {
  local file=$1 extra=()
  [[ $file == *.cpp ]] && extra=(-include-pch build/lint/precompiled.pch)
  if [[ -d $cuda ]]; then
    extra+=(-isystem "$cuda/include")
    [[ $file == *.cu ]] && extra+=(-xcuda -Ibuild/lint --cuda-host-only --cuda-path="$cuda" -nocudalib -Wno-unknown-cuda-version -fno-openmp)
  elif [[ $file == *.cu ]] || grep -qE '#include (<(cuda|nv)|"sim/cuda/check)' "$file"; then
    echo "not linted without CUDA: $file"
    return
  fi
  clang-tidy --quiet "$file" -- "${flags[@]}" "${extra[@]}" 2>&1 | sed '/warnings\? generated/d'
}

# Headers are linted through the files that include them.
jobs=$(getconf _NPROCESSORS_ONLN)
workers=()
for ((worker = 0; worker < jobs; ++worker)); do
  (
    status=0 index=0
    for file in "${sources[@]}"; do
      [[ $file == *.cpp || $file == *.cu ]] || continue
      if ((index++ % jobs == worker)); then tidy "$file" || status=1; fi
    done
    exit $status
  ) &
  workers+=($!)
done
status=0
for worker in "${workers[@]}"; do wait "$worker" || status=1; done
((status == 0)) && echo "Formatting and lint are clean."
exit $status
