"""Keeps a wheel's bundled libraries apart from the copies that other packages load into the same process.

The dynamic loader reuses any library that is already loaded under the same name. NumPy may have loaded an older
libstdc++, for example. auditwheel renames libraries for this reason, but never bundles libstdc++.
"""

import subprocess
import sys
from pathlib import Path

from elftools.elf.elffile import ELFFile
from elftools.elf.sections import SymbolTableSection

# A newer one serves whatever is loaded later, such as an OpenGL driver, so these still answer to their own names.
KEEP_SONAME = ("libstdc++.so", "libgcc_s.so")


def needed_by(path: Path) -> list[str]:
    return subprocess.run(
        ["patchelf", "--print-needed", path], check=True, capture_output=True, text=True
    ).stdout.split()


def weaken_unique_symbols(path: Path) -> None:
    """The loader shares a GNU_UNIQUE symbol with every other copy of the library, which corrupts both locales."""
    weak, unique, info_offset = 2, 10, 4
    contents = bytearray(path.read_bytes())
    with path.open("rb") as file:
        table = ELFFile(file).get_section_by_name(".dynsym")
        assert isinstance(table, SymbolTableSection)
        for index in range(table.num_symbols()):
            at = table["sh_offset"] + index * table["sh_entsize"] + info_offset
            if contents[at] >> 4 == unique:
                contents[at] = weak << 4 | contents[at] & 15
    path.write_bytes(contents)


def main(package: Path) -> None:
    folder = package / "lib/motes"
    [module] = package.glob("_core*.so")
    renamed: dict[str, str] = {}
    waiting = [folder / "libmotes-sim.so"]
    while waiting:
        for name in needed_by(waiting.pop()):
            if name not in renamed and (folder / name).exists():
                renamed[name] = f"motes-{name}"
                waiting.append(folder / name)
    if not renamed:
        return
    subprocess.run(["patchelf", "--force-rpath", "--set-rpath", "$ORIGIN/lib/motes", module], check=True)
    for path in [module, package / "bin/motes", *folder.iterdir()]:
        edits = [["--replace-needed", name, renamed[name]] for name in needed_by(path) if name in renamed]
        if path.name in renamed:
            weaken_unique_symbols(path)
            if not path.name.startswith(KEEP_SONAME):
                edits.append(["--set-soname", renamed[path.name]])
        for edit in edits:
            subprocess.run(["patchelf", *edit, path], check=True)
    for name, new_name in renamed.items():
        (folder / name).rename(folder / new_name)
    with (package / "share/doc/motes/licences/index.txt").open("a") as index:
        index.write(
            "\nIn this wheel, their names and symbol bindings are edited so that they clash with no other copy.\n"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
