"""Acts at random on a running server, for a build with sanitizers: random_actions.py MOTES SECONDS [OPTIONS]."""

import random
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

from support import Server, Viewer

KEYS = [*"gxrvcfht1234567", " ", "Tab", "Escape", "ArrowLeft", "ArrowRight", "F12"]
MESH = b"v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


def sample_files(program):
    with tempfile.TemporaryDirectory() as folder:
        for scene, name in [("water-wheel", "a.motes"), ("galaxies", "b.hdf5"), ("hourglass", "c.vtu")]:
            command = [program, "run", "--scene", scene, "-n", "200", "--backend", "cpu", "--steps", "2"]
            subprocess.run([*command, "--every", "1", "--save", Path(folder, name)], check=True, capture_output=True)
        return {path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())} | {"mesh.obj": MESH}


def act(server, files, dice):
    def point():
        return {"type": "move", "x": dice.uniform(0.3, 0.6), "y": dice.random()}

    kind = dice.randrange(6)
    if kind < 2:
        server.press(dice.choice(KEYS))
    elif kind == 2:
        down, up = ({"type": "button", "button": 0, "down": down} for down in (True, False))
        server.send(point(), down, point(), up, {"type": "wheel", "x": 0, "y": dice.uniform(-2, 2)})
    elif kind == 3:
        server.send({"type": "resize", "width": dice.randint(1, 700), "height": dice.randint(1, 400), "scale": 1})
    elif kind == 4:
        name = dice.choice(list(files))
        assert server.request("upload", files[name], name=name).status < 500
    else:
        with Viewer(server.port, dice.choice([server.token, server.watch_token])):
            time.sleep(0.2)


def main():
    program, seconds, *options = sys.argv[1:]
    files, dice, actions, errors = sample_files(program), random.Random(1), 0, []
    with Server(program, "--size", "480x320", "-n", "1000", *options, log=False) as server:
        reader = threading.Thread(target=lambda: errors.extend(server.process.stderr))
        reader.start()
        try:
            with Viewer(server.port, server.token):
                end = time.monotonic() + float(seconds)
                while time.monotonic() < end:
                    act(server, files, dice)
                    actions += 1
                    time.sleep(0.05)
            frames = server.status()["frame"]
        finally:
            server.process.terminate()
            reader.join()
            print(*errors, sep="", end="", file=sys.stderr)
        print(f"{actions} actions, {frames} frames")
        return server.process.wait()


sys.exit(main())
