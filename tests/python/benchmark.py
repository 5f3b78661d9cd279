"""What a call from Python adds to a step: ./motes python tests/python/benchmark.py [BACKEND]."""

import statistics
import sys
import time

import motes

STEPS = 5000
sim = motes.Sim("fountain", n=64, backend=sys.argv[1] if len(sys.argv) > 1 else "auto")
sim.step(STEPS)
together, singly = [], []
for _ in range(21):
    start = time.perf_counter()
    sim.step(STEPS)
    middle = time.perf_counter()
    for _ in range(STEPS):
        sim.step()
    singly.append((time.perf_counter() - middle) / STEPS * 1e6)
    together.append((middle - start) / STEPS * 1e6)
medians = [statistics.median(times) for times in (together, singly)]
print(f"{sim.processor}: {medians[0]:.2f} us per step in one call, {medians[1]:.2f} with a call each")
