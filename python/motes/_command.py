"""Runs the `motes` program that the package carries."""

import os
import subprocess
import sys
from pathlib import Path

PROGRAM = str(Path(__file__).parent / "bin" / ("motes.exe" if sys.platform == "win32" else "motes"))


def error_for(status: int, stderr: str) -> Exception:
    last_line = (stderr.strip().splitlines() or [f"the program ended with status {status}"])[-1]
    return (ValueError if status == 2 else RuntimeError)(last_line.removeprefix("motes: "))


def run(arguments: list[str]) -> str:
    """Returns its standard output."""
    done = subprocess.run(
        [PROGRAM, *arguments], check=False, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    if done.returncode != 0:
        raise error_for(done.returncode, done.stderr)
    return done.stdout


def flags_of(**options: object) -> list[str]:
    """Leaves out those that are None. Joining each to its value keeps the value from being taken for an option."""
    return [f"--{name.replace('_', '-')}={value}" for name, value in options.items() if value is not None]


def main() -> None:
    """The `motes` command."""
    if sys.platform == "win32":
        sys.exit(subprocess.call([PROGRAM, *sys.argv[1:]]))
    os.execv(PROGRAM, [PROGRAM, *sys.argv[1:]])
