"""Times opening a folder's edits after one save for all of its photos, and after many.

python benchmarks/edits.py [PHOTOS] [SAVES]

The photos are empty files with made-up identities, so only the edits are timed. Each opening is a
process of its own. Times are the processor's, and memory is the most that Python held.
"""

import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from wbapp.decoding.identity import Identity
from wbapp.edits.fallback import fallback_path
from wbapp.edits.store import EditStore
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.workers.analyser import Analyser


def opened(folder: Path) -> SavedEdits:
    files = {path: Identity(path.stem, path.stem, ()) for path in sorted(folder.glob("*.dng"))}
    edits = SavedEdits(EditStore(print), Analyser(), saves=True)
    edits.take_in(edits.load(files, set()))
    return edits


def measure(folder: Path) -> None:
    seconds = []
    for _ in range(3):
        started = time.process_time()
        opened(folder)
        seconds.append(time.process_time() - started)
    tracemalloc.start()
    opened(folder)
    journal = sum(path.stat().st_size for path in folder.glob(".wbapp*"))
    sizes = tracemalloc.get_traced_memory()[1], journal, fallback_path().stat().st_size
    print(f"{min(seconds):.2f} s |", *(f"{size / 1e6:.1f} MB |" for size in sizes))


def main(home: Path, photos: int = 10_000, saves: int = 1000) -> None:
    os.environ.update({f"XDG_{kind}_HOME": str(home) for kind in ("DATA", "CACHE")})
    (folder := home / "shoot").mkdir()
    for number in range(photos):
        (folder / f"{number:032x}.dng").touch()

    def report(title: str, folder: Path) -> None:
        print(f"| {title} | ", end="", flush=True)
        subprocess.run([sys.executable, __file__, "--measure", folder], check=True)

    print("| After | Opening | Memory | Journal | Database |")
    edits, started = opened(folder), time.process_time()
    for number in range(1, saves + 1):
        edits.keep({at: {"warmth": number / 10} for at in edits.locations.values()})
        edits.store.flush()
        if number in (1, saves):
            report(f"{number} saves", folder)
    print(f"A save took {(time.process_time() - started) / saves:.2f} s.")
    report("renaming the folder", folder.rename(home / "renamed"))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        with tempfile.TemporaryDirectory() as scratch:
            main(Path(scratch), *map(int, sys.argv[1:]))
