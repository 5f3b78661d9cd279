"""Step time against particle count."""

import csv
import json
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import _command
from ._values import FileName, MotesWarning, Values, names_of, settings_of, whole_number

Cell = str | float | int | bool | None

_TEXT_COLUMNS = {"cpu", "gpu", "scene", "model", "backend", "transfer", "precision", "varied_key", "throttled_by"}


def _cell(column: str, text: str) -> Cell:
    if not text:
        return None
    if column in _TEXT_COLUMNS:
        return text
    try:
        value: Cell = json.loads(text)
    except ValueError:
        return text
    return value


def sweep(
    scene: str | None = None,
    *,
    file: FileName | None = None,
    model: str | None = None,
    n: float | tuple[float, float] | None = None,
    backends: str | Iterable[str] | None = None,
    transfers: str | Iterable[str] | None = None,
    vary: Mapping[str, Iterable[float | str]] | None = None,
    parameters: Values | None = None,
    precision: str | None = None,
    threads: int | None = None,
    device: int | None = None,
    seconds: int = 30,
    output: FileName | None = None,
    report: FileName | None = None,
) -> list[dict[str, Cell]]:
    """Runs `motes sweep`, and returns a row per measured point, which `pandas.DataFrame` takes as they are.

    The columns are those of its CSV, such as `backend`, `n`, `step_ms_median`, `kernel_ms` and `noisy`. A step
    includes bringing its vertices to OpenGL. `n` is one count, or the smallest and the largest. `vary` is a second
    axis, such as `{"threads": [1, 2, 4]}`. `output` and `report` name files for the JSON results and the HTML page.
    """
    low, high = n if isinstance(n, tuple | list) else (n, n)
    arguments = _command.flags_of(
        scene=scene,
        model=model,
        backend=None if backends is None else ",".join(names_of(backends)),
        transfer=None if transfers is None else ",".join(names_of(transfers)),
        precision=precision,
        threads=threads,
        device=device,
        seconds=seconds,
        report=report and os.fspath(report),
    )
    if low is not None and high is not None:
        arguments += [f"--from={whole_number('n', low, 1)}", f"--to={whole_number('n', high, 1)}"]
    arguments += [f"--set={setting}" for setting in settings_of(parameters)]
    arguments += [f"--vary={key}={','.join(map(str, values))}" for key, values in (vary or {}).items()]
    if file is not None:
        arguments.append(os.path.abspath(file))
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "sweep.csv")
        results = os.fspath(output or Path(folder, "sweep.json"))
        printed = _command.run(["sweep", "--json", f"--output={results}", f"--csv={table}", *arguments])
        with table.open(newline="", encoding="utf-8") as lines:
            rows = list(csv.DictReader(lines))
    for warning in json.loads(printed).get("warnings", []):
        warnings.warn(MotesWarning(warning["text"], warning["kind"]), stacklevel=2)
    return [{column: _cell(column, text) for column, text in row.items() if column != "source"} for row in rows]
