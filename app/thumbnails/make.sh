#!/usr/bin/env bash
# make.sh MOTES: renders the gallery's thumbnails with the given executable, preferably on a GPU. Rebuild afterwards to
# embed them. They are rendered large and scaled down by ffmpeg, so that fine particles do not turn into noise.
set -euo pipefail
motes=$(realpath "$1")
cd "$(dirname "$0")"
large=$(mktemp -d)
trap 'rm -r "$large"' EXIT

while read -r scene frame zoom; do
  "$motes" render --scene "$scene" --skip "$frame" --zoom "$zoom" -o "$large/$scene.png"
  ffmpeg -nostdin -loglevel error -y -i "$large/$scene.png" -vf scale=320:180:flags=lanczos "$scene.png"
done <<'SCENES'
tidal 120 1
fountain 200 1.05
attractor 300 1.2
rings 300 1
plummer 120 1
cube 100 1
figure-eight 200 1.2
solar-system 400 1.2
galaxies 200 1.1
cosmic-web 500 1
ball-pit 130 1.25
hourglass 160 1
lattice 70 1
dam-break 150 1.1
wave-tank 390 1.1
SCENES
