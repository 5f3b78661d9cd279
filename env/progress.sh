# shellcheck shell=bash
# Adds the time left to Ninja's output. Sourced by the launcher. On a first build, Ninja's own estimate counts a
# trivial step as much as a kernel.

# Sets `weight` to the rough cost of the step that a line of Ninja's names.
weigh() {
  case $1 in
    *embedded/* | *Embedding* | *probe.cu*) weight=0 ;;
    *'Building CUDA'*) weight=20 ;;
    *Building*) weight=10 ;;
    *) weight=1 ;;
  esac
}

# show_progress PLAN: filters a build's output. PLAN is that of `ninja -n`.
show_progress() {
  local line weight total=0 finished=0 start=$SECONDS left seconds rewrite='' ending='\n'
  local status='^(\[[0-9]+/[0-9]+\]) (.*)'
  [[ ! -t 1 ]] || rewrite='\r\033[K' ending=''
  while read -r line; do
    if [[ $line =~ $status ]]; then weigh "$line" && total=$((total + weight)); fi
  done <<<"$1"
  while IFS= read -r line; do
    if ! [[ $line =~ $status ]]; then
      printf '%b%s\n' "$rewrite" "$line"
      continue
    fi
    weigh "$line"
    finished=$((finished + weight))
    left='estimating the time left'
    if ((finished >= 30 || finished * 2 > total)); then
      seconds=$(((SECONDS - start) * (total > finished ? total - finished : 0) / finished))
      left="about $(((seconds + 9) / 10 * 10)) s left"
      ((seconds < 90)) || left="about $(((seconds + 30) / 60)) min left"
    fi
    printf '%b%s %s%b' "$rewrite" "${BASH_REMATCH[1]}" "$left" "$ending"
  done
  printf '%b' "$rewrite"
}
