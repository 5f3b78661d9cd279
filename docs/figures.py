#!/usr/bin/env python3
"""Measures the figures of docs/performance.md and prints them as its tables: figures.py MOTES [SECTION...]."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

Json = dict[str, Any]
Row = tuple[str, ...]


class Bench:
    def __init__(self, program: str, folder: Path) -> None:
        self.program = program
        self.folder = folder
        self.ceilings = self.motes("ceilings")["ceilings"]

    def motes(self, arguments: str, *extra: str) -> Json:
        command = [self.program, *arguments.split(), *extra, "--json"]
        done = subprocess.run(command, capture_output=True, text=True, cwd=self.folder, check=False)
        if done.returncode != 0:
            raise RuntimeError(done.stderr.strip())
        return json.loads(done.stdout)

    def ceiling_fraction(self, result: Json) -> str:
        """The longest kernel's percentage of the ceiling (memory or arithmetic) that it comes closest to."""
        task = max((task for task in result["tasks"] if task["stage"] == "kernel"), key=lambda task: task["ms"]["mean"])
        ceiling = self.ceilings[result["backend"]]
        seconds = task["ms"]["mean"] / 1000
        memory = task["bytes"] / seconds / ceiling["bytes_per_s"]
        arithmetic = task["flops"] / seconds / ceiling["f32_flops_per_s"]
        return f"{task['name']}: {max(memory, arithmetic):.0%} of {'memory' if memory > arithmetic else 'arithmetic'}"

    def steps(self, options: str) -> Row:
        result = self.motes(f"run {options}")
        ms, count = result["step_ms"]["mean"], result["n"]
        rate = (
            f"{count**2 / ms / 1e6:,.1f} G interactions/s"
            if result["model"] == "nbody"
            else f"{float(f'{count / ms / 1e3:.3g}'):,g} M particles/s"
        )
        if error := result.get("force_error"):
            rate += f"; errors {error['p50']:.1e}, {error['p99']:.1e}"
        size = max(result["memory_bytes"].values()) / count
        return f"`{options}`", f"{ms:,.4g} ms", rate, self.ceiling_fraction(result), f"{size:.0f}"

    def frames(self, options: str) -> Row:
        result = self.motes(f"render {options} -o frame.png")
        ms = result["frame_ms"]["mean"]
        stages = (result["stages_ms"][stage]["mean"] for stage in ("kernel", "draw", "waiting"))
        return f"`{options}`", f"{ms:.3g} ms", f"{1000 / ms:.3g} fps", *(f"{part:.3g} ms" for part in stages)


STEP_HEADINGS = "`motes run`", "Time per step", "Rate", "Longest task, against its ceiling", "Bytes per particle"


def ceilings(bench: Bench) -> Iterator[Row]:
    yield "`motes ceilings`", "Memory bandwidth, read plus written", "Arithmetic in `f32`", "Arithmetic in `f64`"
    for name in ("gpu", "cpu", "cpu-scalar"):
        if ceiling := bench.ceilings.get(name):
            arithmetic = (f"{ceiling[f'{precision}_flops_per_s'] / 1e9:,.0f} GFLOP/s" for precision in ("f32", "f64"))
            yield f"`{name}`", f"{ceiling['bytes_per_s'] / 1e9:,.0f} GB/s", *arithmetic


def gpu(bench: Bench) -> Iterator[Row]:
    yield STEP_HEADINGS
    cases = [("--scene tidal", "100M", 100)]
    cases += [("--scene plummer", count, steps) for count, steps in (("16384", 1000), ("262144", 20), ("1048576", 3))]
    tree = "--scene cube --model tree --set theta=0.58"
    cases += [(f"{tree} --check-forces", count, 5) for count in ("1048576", "4194304", "16777216")]
    cases += [("--scene lattice", count, steps) for count, steps in (("16384", 2000), ("262144", 1000), ("16M", 100))]
    cases += [("--scene dam-break", "4M", 300)]
    for scene, count, steps in cases:
        yield bench.steps(f"{scene} -n {count} --steps {steps} --backend gpu")


def small(bench: Bench) -> Iterator[Row]:
    yield "`motes run --backend gpu`", "Time per step", "With `--disable graphs`"
    for options in ("dam-break -n 5k", "ball-pit -n 5k", "sand-pile -n 10k", "galaxies --model fmm -n 10k"):
        command = f"run --scene {options} --steps 2000 --backend gpu"
        times = (bench.motes(command + more)["step_ms"]["mean"] for more in ("", " --disable graphs"))
        yield f"`--scene {options}`", *(f"{1000 * ms:.0f} µs" for ms in times)


def webgpu(bench: Bench) -> Iterator[Row]:
    yield "`motes run`", "CUDA", "WebGPU", "Share of CUDA's speed", "The same for the kernels alone"
    for options in (
        "--scene tidal -n 100M",
        "--scene plummer -n 262144 --steps 10",
        "--scene galaxies --model tree -n 1M --steps 20",
        "--scene dam-break -n 1M --steps 300",
        "--scene ball-pit -n 1M --steps 300",
    ):
        results = [bench.motes(f"run {options} --backend {backend}") for backend in ("gpu", "webgpu")]
        steps = [result["step_ms"]["median"] for result in results]
        kernels = [result["stages_ms"]["kernel"]["median"] for result in results]
        shares = (f"{cuda / other:.0%}" for cuda, other in (steps, kernels))
        yield f"`{options}`", *(f"{ms:.3g} ms" for ms in steps), *shares


def cpu(bench: Bench) -> Iterator[Row]:
    yield "`motes run`", "`cpu`, all threads", "`cpu`, one thread", "`cpu-scalar`", "Gain from SIMD"
    cases = [("tidal", "10M"), ("plummer", "16384"), ("galaxies --model tree", "65536")]
    cases += [("lattice", "262144"), ("dam-break", "262144")]
    for scene, count in cases:
        options = f"--scene {scene} -n {count}"
        times = [
            bench.motes(f"run {options} --steps {steps} --backend {backend}")["step_ms"]["median"]
            for backend, steps in (("cpu", 100), ("cpu --threads 1", 11), ("cpu-scalar", 5))
        ]
        yield f"`{options}`", *(f"{float(f'{ms:.3g}'):,g} ms" for ms in times), f"{times[2] / times[1]:.2g}"


def atoms(bench: Bench) -> Iterator[Row]:
    yield "`motes run melted.motes`", "Atoms", "Built in", "The same law typed", "Bytes per atom"
    for count, steps, options in (
        (1048576, 1000, "gpu"),
        (1048576, 300, "gpu --precision f64"),
        (1048576, 300, "webgpu"),
        (32000, 300, "cpu --threads 1"),
        (32000, 300, "cpu --threads 1 --precision f64"),
    ):
        bench.motes(f"run --scene lennard-jones -n {count} --steps 300 --save melted.motes")
        typed = "--set", "potential=4 * epsilon * ((sigma / r)^12 - (sigma / r)^6)"
        results = [bench.motes(f"run melted.motes --steps {steps} --backend {options}", *law) for law in ((), typed)]
        times = (result["step_ms"]["mean"] for result in results)
        rates = (f"{float(f'{count / ms / 1e3:.3g}'):,g} M/s" for ms in times)
        yield f"`--backend {options}`", f"{count:,}", *rates, f"{max(results[0]['memory_bytes'].values()) / count:.0f}"


def frames(bench: Bench) -> Iterator[Row]:
    yield "`motes render`", "Time per frame", "Rate", "Of which kernels", "Drawing", "Waiting"
    for options in (
        "-n 100k --skip 10 --frames 300",
        "-n 100M --frames 300",
        "-n 100M --frames 300 --zoom 0.15",
        "-n 250M --frames 200",
        "-n 1e9 --frames 100",
        "-n 1e9 --skip 600 --frames 100 --transfer fused",
        "-n 2.5e9 --frames 20 --transfer fused",
        "--scene galaxies --model tree -n 2M --frames 200",
        "--scene galaxies -n 6M --frames 200",
        "--scene ball-pit -n 1M --skip 40 --frames 60",
        "--scene hourglass -n 200k --skip 60 --frames 60",
        "--scene dam-break -n 1M --skip 150 --frames 60",
    ):
        yield bench.frames(f"{options} --backend gpu")
    yield bench.frames("-n 100M --skip 5 --frames 60 --backend webgpu")


def multipoles(bench: Bench) -> Iterator[Row]:
    yield STEP_HEADINGS
    cube = "--scene cube --set theta=0.58"
    cases = [f"{cube} --model {model} -n 1M --backend cpu" for model in ("tree", "fmm")]
    for softening in ("", " --set softening=0"):
        cases += [f"{cube}{softening} --model fmm -n {2**power} --backend gpu" for power in (20, 22, 24)]
    cases += [f"--scene {scene} --model fmm --backend gpu" for scene in ("plummer -n 8M", "galaxies -n 6M")]
    for options in cases:
        yield bench.steps(f"{options} --steps 5 --check-forces")


def accuracy(bench: Bench) -> Iterator[Row]:
    yield "`theta`", "Median", "99%"
    for theta in (0.3, 0.5, 0.7, 0.8):
        options = f"--scene galaxies --model tree -n 200k --steps 0 --set theta={theta}"
        error = bench.motes(f"run {options} --check-forces")["force_error"]
        yield str(theta), f"{error['p50']:.1e}", f"{error['p99']:.1e}"


def files(bench: Bench) -> Iterator[Row]:
    yield (
        "10M particles",
        "Size",
        "`motes info`, from the page cache",
        "`motes info`, from disk",
        "A plain read from disk",
        "Peak memory",
    )
    for name in ("a.csv", "a.tipsy", "a.ply", "a.motes"):
        path = bench.folder / name
        bench.motes(f"run -n 10M --steps 1 --save {name}")
        megabytes = path.stat().st_size / 1e6
        speeds, peaks = [], []
        for command, cached in (([bench.program, "info"], True), ([bench.program, "info"], False), (["cat"], False)):
            if not cached:
                with path.open("rb") as file:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            start = time.monotonic()
            peaks.append(os.wait4(subprocess.Popen([*command, path], stdout=subprocess.DEVNULL).pid, 0)[2].ru_maxrss)
            speeds.append(f"{megabytes / (time.monotonic() - start):,.0f} MB/s")
        yield f"`{path.suffix}`", f"{megabytes:,.0f} MB", *speeds, f"{peaks[0] * 1024 / 1e7:.0f} bytes per particle"
        path.unlink()


def window(bench: Bench) -> Iterator[Row]:
    yield "`motes --size 1280x720`", "Time to first frame", "Frame rate afterwards"
    if not os.environ.get("DISPLAY"):
        raise RuntimeError("there is no display")
    log = bench.folder / "status"
    for attempt in ("First start", "Second start"):
        variables = {**os.environ, "MOTES_STATUS_LOG": str(log), "XDG_CONFIG_HOME": str(bench.folder)}
        start = time.monotonic()  # the status log uses the same clock
        with subprocess.Popen([bench.program, "--size", "1280x720"], env=variables) as process:
            time.sleep(4)
            process.kill()
        shown = [frame for frame in map(json.loads, log.read_text().splitlines()[:-1]) if frame["shown"] > 0]
        if not shown:
            raise RuntimeError("the window showed nothing in four seconds")
        yield (
            attempt,
            f"{shown[0]['clock_ms'] / 1000 - start:.2f} s",
            f"{shown[-1]['fps']:.0f} fps with {shown[-1]['shown']:,} particles",
        )


def main() -> None:
    tables = ceilings, gpu, small, webgpu, cpu, atoms, frames, accuracy, multipoles, files, window
    sections: dict[str, Callable[[Bench], Iterator[Row]]] = {table.__name__: table for table in tables}
    if len(sys.argv) < 2 or not set(sys.argv[2:]) <= sections.keys():
        sys.exit(f"{__doc__} The sections are: {', '.join(sections)}.")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(str(Path(sys.argv[1]).resolve()), Path(folder))
        for name in sys.argv[2:] or sections:
            print(f"\n## {name}\n")
            try:
                for index, row in enumerate(sections[name](bench)):
                    print(
                        "| " + " | ".join(row) + " |" + ("\n" + "|---" * len(row) + "|" if index == 0 else ""),
                        flush=True,
                    )
            except RuntimeError as error:
                print(f"\nThe rest of this section was not measured: {error}")


main()
