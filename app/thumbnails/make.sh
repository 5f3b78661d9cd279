#!/usr/bin/env bash
# make.sh MOTES: renders the gallery's thumbnails, and the README's gallery, with the given executable. Rebuild afterwards
# to embed them. They are rendered large and scaled down by ffmpeg, so that fine particles do not turn into noise.
# Without a GPU this takes about ten minutes, and uses the same shaders.
set -euo pipefail
motes=$(realpath "$1")
cd "$(dirname "$0")"
large=$(mktemp -d)
trap 'rm -r "$large"' EXIT

while read -r scene frame zoom count; do
  "$motes" render --scene "$scene" --skip "$frame" --zoom "$zoom" ${count:+-n "$count"} --size 1280x720 \
    --disable cpu-drawing -o "$large/$scene.png"
  ffmpeg -nostdin -loglevel error -y -i "$large/$scene.png" -vf scale=320:180:flags=lanczos "$scene.png"
done <<'SCENES'
tidal 120 1 8M
fountain 200 1.05 4M
attractor 300 1.2 4M
rings 300 1 8M
plummer 120 1 16k
cube 100 1 16k
figure-eight 450 1.2
solar-system 1500 1.2
inner-planets 500 1.1
galaxies 200 1.1 300k
cosmic-web 400 1 500k
ball-pit 130 1.25 20k
hourglass 160 1 20k
sand-pile 400 1 10k
galton-board 600 1 3k
impact 225 1 30k
dam-break 160 1 60k
wave-tank 390 1.1 50k
boats 400 1.1 300k
water-wheel 500 1 20k
magnetic-bottle 400 1.4 2M
lennard-jones 60 1.05 4000
melting 500 1.2 8k
condensation 1200 1.2 20k
particle-life 400 1.3 8k
flock 500 1.2 8k
SCENES

inputs=()
for scene in tidal rings fountain boats ball-pit attractor; do inputs+=(-i "$large/$scene.png"); done
ffmpeg -nostdin -loglevel error -y "${inputs[@]}" -filter_complex xstack=grid=3x2,scale=1728:-1:flags=lanczos -q:v 3 \
  ../../docs/images/gallery.jpg
