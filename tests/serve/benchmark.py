"""Measures `motes serve` over loopback: benchmark.py MOTES alone|class|slow-link|soak SECONDS [SERVE'S OPTIONS]."""

import multiprocessing
import random
import statistics
import sys
import time

from support import Proxy, Server, Viewer, wait_for

WARM_UP_SECONDS = 4


def pictures_within(viewer, start, seconds):
    return [picture for picture in viewer.received if start <= picture[0] < start + seconds]


def watch(port, token, start, seconds):
    viewers = [Viewer(port, token) for _ in range(10)]
    time.sleep(start + seconds - time.monotonic())
    return [len(pictures_within(viewer, start, seconds)) / seconds for viewer in viewers]


def input_to_picture_ms(viewer):
    start = time.monotonic()
    number = viewer.send({"type": "move", "x": 0.45, "y": random.uniform(0.4, 0.6)})
    shown = wait_for(lambda: [picture[0] for picture in viewer.received[-100:] if picture[2] >= number])
    return 1000 * (shown[0] - start)


def control(server, port, start, seconds):
    with Viewer(port, server.token) as viewer:
        time.sleep(start - time.monotonic())
        delays, statuses = [], []
        while time.monotonic() < start + seconds:
            delays.append(input_to_picture_ms(viewer))
            statuses.append(server.status())
            time.sleep(random.uniform(0.05, 0.15))
        pictures = pictures_within(viewer, start, seconds)
    level, size = (statistics.median(picture[column] for picture in pictures) for column in (1, 3))
    print(f"delivered: {len(pictures) / seconds:.1f} fps at level {level:g}, {size / 1000:.0f} kB each")
    print(
        f"input to picture: median {statistics.median(delays):.0f} ms, longest {max(delays):.0f} ms, of {len(delays)}"
    )
    for key in ("fps", "steps_per_second", "encode_ms"):
        print(f"{key}: {statistics.median(status[key] for status in statuses):.2f}")
    for stage in statuses[0]["frame_ms"]:
        print(f"{stage}: {statistics.median(status['frame_ms'][stage] for status in statuses):.3f} ms per frame")
    per_step = (s["frame_ms"]["kernel"] * s["fps"] / s["steps_per_second"] for s in statuses if s["steps_per_second"])
    print(f"kernel: {statistics.median(per_step):.3f} ms per step")


def soak(server, seconds):
    """Up to 12 viewers come and go. Prints the server's resources each time that all have left."""
    start, visits = time.monotonic(), 0
    while time.monotonic() < start + seconds:
        viewers = []
        for _ in range(100):
            controls = random.random() < 0.05
            viewers.append(Viewer(server.port, server.token if controls else server.watch_token))
            visits += 1
            if len(viewers) > 12:
                viewers.pop(random.randrange(len(viewers))).close()
            time.sleep(0.5)
        for viewer in viewers:
            viewer.close()
        time.sleep(8)
        print(
            f"{time.monotonic() - start:.0f} s, {visits} visits: (MB, threads, descriptors) = {server.resources()}",
            flush=True,
        )


def main(program, case, seconds, *options):
    seconds = float(seconds)
    with Server(program, *options, log=False) as server:
        start = time.monotonic() + WARM_UP_SECONDS
        if case == "alone":
            control(server, server.port, start, seconds)
        elif case == "slow-link":
            with Proxy(server.port, round_trip_ms=50, megabits=10) as proxy:
                control(server, proxy.port, start + WARM_UP_SECONDS, seconds)
        elif case == "class":
            with multiprocessing.Pool(6) as pool:
                watching = pool.starmap_async(watch, [(server.port, server.watch_token, start, seconds)] * 6, 1)
                control(server, server.port, start, seconds)
                rates = [rate for group in watching.get() for rate in group]
            print(f"{len(rates)} watchers: slowest {min(rates):.1f} fps, median {statistics.median(rates):.1f}")
        elif case == "soak":
            soak(server, seconds)
        else:
            sys.exit(__doc__)


if __name__ == "__main__":
    main(*sys.argv[1:])
