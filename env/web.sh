# shellcheck shell=bash
# shellcheck disable=SC2154 # the launcher sets root, and provide_environment sets prefix
# `./motes web`: builds, serves, checks and tests the web page. Sourced by the launcher.

# Installs the page's packages from npm, unless they are those of the lock file already.
provide_packages() {
  cmp -s "$root/web/package-lock.json" "$root/web/node_modules/installed" && return
  say "installing the page's packages"
  npm --prefix "$root/web" ci --no-audit --no-fund --loglevel=error
  cp "$root/web/package-lock.json" "$root/web/node_modules/installed"
}

build_engine() {
  local folder=$root/build-web/engine wanted="$root $prefix ${MOTES_WERROR:-0}" plan
  if [[ ! -e $folder/configured-for || $(<"$folder/configured-for") != "$wanted" ]]; then
    say "step 2 of 3: configuring the web build"
    emcmake cmake -S "$root/web" -B "$folder" -G Ninja --fresh --log-level=WARNING -DMOTES_HEADERS="$prefix/include" \
      -DCMAKE_COMPILE_WARNING_AS_ERROR="${MOTES_WERROR:-0}" >/dev/null
    printf '%s' "$wanted" >"$folder/configured-for"
  fi
  ninja -C "$folder" build.ninja >/dev/null
  plan=$(ninja -C "$folder" -n 2>&1) || true
  [[ $plan == *'no work to do'* ]] && return
  say "step 3 of 3: building. The first link also builds Emscripten's own libraries"
  cmake --build "$folder" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" | show_progress "$plan"
}

# Lints the engine's own files as one translation unit, against Emscripten's headers.
check_engine() (
  local headers=$prefix/include system files=() file
  system=$(em-config CACHE)/sysroot
  provide_environment "$root/env/checks.yml"
  cd "$root" || exit
  "$prefix/bin/clang-format" --dry-run --Werror web/engine/*.[ch]pp || exit
  for file in web/engine/*.cpp; do [[ $file == */main.cpp ]] || files+=(-include "$root/$file"); done
  # Some of the platform layer's destructors have nothing to do here, but they do on the desktop.
  "$prefix/bin/clang-tidy" --quiet --header-filter=/web/engine/ --checks=-performance-trivially-destructible \
    web/engine/main.cpp -- "${files[@]}" -std=c++20 \
    --target=wasm32-unknown-emscripten --sysroot="$system" -nostdinc++ -pthread -msimd128 -fwasm-exceptions \
    -isystem "$system/include/c++/v1" -isystem "$system/include/compat" -I. -Ibuild-web/engine/generated \
    -isystem "$headers" -isystem "$headers/utf8cpp" -isystem "$headers/webgpu" \
    -DMOTES_CUDA=0 -DMOTES_VERSION='"v"' -DMOTES_BUILD='"b"' 2>&1 | sed '/warnings\? generated/d'
)

run_web() {
  local action=${1:-serve} bundle=(node "$root/web/build.mjs" "$root/build-web/engine" "$root/build-web/site")
  [[ $action =~ ^(serve|build|check|test)$ ]] || fail "web takes build, check, test or nothing, and not '$action'" 2
  step='step 1 of 3: ' provide_environment "$root/env/web.yml"
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_ARGS
  export PATH=$prefix/bin:$PATH EMCC_LOGGING=0
  mkdir -p "$root/build-web" || fail "cannot write to $root: copy the checkout to a folder of your own"
  (
    lock "$root/build-web/lock" "another build"
    provide_packages
    build_engine
  ) >&2
  case $action in
    serve) exec "${bundle[@]}" "${MOTES_WEB_PORT:-8000}" ;;
    build) "${bundle[@]}" && say "the site is in $root/build-web/site" ;;
    check) check_engine && exec npm --prefix "$root/web" run --silent check ;;
    test) "${bundle[@]}" && cd "$root/web" && exec node --test --test-concurrency=1 --test-reporter=spec "${@:2}" 'tests/*.test.mjs' ;;
  esac
}
