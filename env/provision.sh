# shellcheck shell=bash
# Creates conda environments in the user's cache folder. Sourced by the launcher.

cache=${MOTES_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/motes}
[[ $cache == /* ]] || cache=$PWD/$cache

say() { printf 'motes: %s\n' "$1" >&2; }

fail() {
  say "$1"
  exit "${2:-1}"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# Held until the calling subshell ends, however it ends, so an interruption leaves no stale lock.
lock() {
  if command -v flock >/dev/null; then
    exec 9>"$1"
    flock -n 9 || { say "waiting for $2 to finish" && flock 9; }
    return
  fi
  # macOS has no flock. Making a link is atomic too, and this one names its owner.
  local owner announced=
  held_lock=$1.owner
  until ln -s $$ "$held_lock" 2>/dev/null; do
    [[ -w ${1%/*} ]] || fail "cannot write to ${1%/*}"
    owner=$(readlink "$held_lock") || continue
    if kill -0 "$owner" 2>/dev/null; then
      [[ -n $announced ]] || say "waiting for $2 to finish"
      announced=1
      sleep 1
    else
      rm -f "$held_lock"
    fi
  done
  trap 'rm -f "$held_lock"' EXIT
}

download() {
  if command -v curl >/dev/null; then
    curl --fail --location --progress-bar --output "$2" "$1"
  elif command -v wget >/dev/null; then
    wget --output-document "$2" "$1"
  else
    fail "need curl or wget to fetch micromamba; or install micromamba, mamba or conda"
  fi
}

fetch_micromamba() {
  local release=2.9.0-0 platform expected
  platform=$(conda_platform)
  case $platform in
    linux-64) expected=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3 ;;
    linux-aarch64) expected=9f93b974adcb4d166996af969b6cd371287d1a3e52733704727884d9b74cb7a7 ;;
    osx-arm64) expected=ec2a072f028e1a7cf20f3e2e74d5a8127cf5a5f27636375b5359811565f4e5be ;;
    osx-64) expected=1e71054bb3ac9a076e21f7ec48acfef536f9b3f1408f371a942784bf5ef83d8a ;;
    *) fail "no micromamba is pinned for $(uname -sm): install micromamba, mamba or conda" ;;
  esac
  local url=https://github.com/mamba-org/micromamba-releases/releases/download/$release/micromamba-$platform
  say "fetching micromamba $release"
  mkdir -p "${1%/*}"
  download "$url" "$1.part" || fail "could not download $url: check the network, or install micromamba"
  if [[ $(sha256 <"$1.part") != "$expected" ]]; then
    rm -f "$1.part"
    fail "the download of micromamba does not match its checksum, so it was deleted; try again"
  fi
  chmod +x "$1.part"
  mv "$1.part" "$1"
}

# Sets `installer`.
find_installer() {
  for installer in micromamba "${MAMBA_EXE:-mamba}" conda "${CONDA_EXE:-conda}"; do
    command -v "$installer" >/dev/null && return
  done
  installer=$cache/bin/micromamba
  [[ -x $installer ]] || fetch_micromamba "$installer"
}

# Prints this machine's platform, as conda names it.
conda_platform() {
  case $(uname -sm) in
    'Linux x86_64') echo linux-64 ;;
    Linux*) echo "linux-$(uname -m)" ;;
    'Darwin arm64') echo osx-arm64 ;;
    Darwin*) echo osx-64 ;;
  esac
}

# Prints the packages in the given environment files, one per line, because `conda create` does not accept YAML.
# A comment that starts with [PLATFORM] or [not PLATFORM] limits a package to the platforms whose names start so.
list_packages() {
  awk -v platform="$(conda_platform)" '
    function is_here(name) { gsub(/[][]/, "", name); return index(platform, name) == 1 }
    /^[a-z]/ { listing = /^dependencies:/ }
    listing && $1 == "-" && ($4 == "[not" ? !is_here($5) : $4 !~ /^\[/ || is_here($4)) { print $2 }' "$@"
}

# fail_to_install REPORT PACKAGE...: REPORT is what the installer prints for a dry run.
fail_to_install() {
  local package name culprits=
  if [[ $1 =~ (Could not solve|PackagesNotFound|Unsatisfiable) ]]; then
    for package in "${@:2}"; do
      name=${package%%[=<>]*}
      [[ $1 =~ (─|-)\ "$name"([^a-z0-9_-]|$) ]] && culprits+=" $package"
    done
    fail "conda-forge has no usable build for $(uname -sm) of:${culprits:- the packages named above}. docs/building.md says how to use your own libraries"
  fi
  fail "the installation did not finish; run the same command again to continue"
}

# Sets `prefix` to an environment with the packages in the given files. It is named by a hash of the list and marked
# when complete, so a changed list or an interrupted run creates a fresh one. The caller may set `step`, for the
# message, and `foreign_platform`, for another system's packages without their dependencies.
provide_environment() {
  local packages=() package
  while read -r package; do packages+=("$package"); done < <(list_packages "$@")
  prefix=$cache/env-$(printf '%s\n' "${packages[@]}" | sha256 | cut -c 1-12)
  [[ -e $prefix/complete ]] && return
  [[ $cache != *[[:space:]]* ]] ||
    fail "conda's compilers do not work in '$cache', which contains a space: set MOTES_CACHE to a folder without one"
  mkdir -p "$cache" || fail "cannot write to $cache: set MOTES_CACHE to a folder of your own"
  (
    lock "$cache/lock" "another installation"
    [[ -e $prefix/complete ]] && exit
    find_installer
    say "${step:-}installing tools and libraries into $prefix (once; it takes a few minutes)"
    rm -rf "$prefix"
    export MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba}
    create=("$installer" create --yes --prefix "$prefix" --override-channels --channel conda-forge
      ${foreign_platform:+--platform "$foreign_platform" --no-deps} "${packages[@]}")
    "${create[@]}" </dev/null || fail_to_install "$("${create[@]}" --dry-run 2>&1 </dev/null)" "${packages[@]}"
    touch "$prefix/complete"
  ) >&2
}

# Flags left by another conda environment or toolchain would mix its libraries with these.
enter_environment() {
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS NVCC_PREPEND_FLAGS LD_LIBRARY_PATH
  export PATH=$prefix/bin:$PATH CONDA_PREFIX=$prefix CCACHE_DIR=${CCACHE_DIR:-$cache/ccache}
  export CCACHE_DEPEND=1 # or a first build would preprocess every file twice
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CMAKE_CUDA_COMPILER_LAUNCHER=ccache
  export CC=$prefix/bin/cc CXX=$prefix/bin/c++ CUDACXX=$prefix/bin/nvcc CUDAHOSTCXX=$prefix/bin/c++
}
