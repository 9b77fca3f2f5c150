"""Times regrouping, following a fix and scrolling the grid, against the number of photos.

python benchmarks/scenes.py

The shoots are made-up estimates, in scenes of 100 from two cameras, with one photo in 25 fixed.
"""

import os
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return (time.perf_counter() - started) * 1000


def main(home: Path) -> None:
    os.environ.update({f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "CACHE")})
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from window import Watch

    from tests.files import write_dng
    from tests.resolving.made_up import analysis, set_mired, shoot_of
    from wbapp.gui.app import start
    from wbapp.resolving.resolve import resolve
    from wbapp.system.process import leave_cores_to_decoders, prepare_app

    prepare_app()
    leave_cores_to_decoders()
    _app, window = start([write_dng(home / "a.dng")], "cpu", [])
    watch, random = Watch(), np.random.default_rng(0)
    watch.until(lambda: window.editing.edit)
    real = window.workspace.current
    window.resize(1920, 1080)
    print("| Photos | Scenes | Regrouping | Following a fix | Scrolling a frame: median, worst |")
    for count in (1000, 5000, 10_000):
        lights = np.repeat(random.uniform(140, 360, count // 100), 100) + random.normal(
            0, 10, count
        )
        times = np.arange(count) * 5.0 + np.arange(count) // 100 * 300
        widths = random.uniform(8, 30, count)
        analyses = [
            analysis(lights[i], times[i], "AB"[i % 2], width=widths[i], balance_was_auto=True)
            for i in range(count)
        ]
        shoot = shoot_of(*analyses)
        for index in range(0, count, 25):
            set_mired(shoot, index, lights[index] - 15)
        decisions = {entry.path: entry.decision for entry in shoot}
        regrouping = milliseconds(partial(resolve, {e.path: e.alone for e in shoot}, decisions))
        following = [
            milliseconds(lambda i=i, s=shoot: set_mired(s, i, 250)) for i in range(7, count, 97)
        ]
        for index, entry in enumerate(shoot):  # Each is to be unpacked and drawn, as a real one is.
            shoot._state.identities[entry.path] = replace(real.identity, signature=(index,))
        window.workspace.shoot, window.workspace.current = shoot, None
        window.workspace.arrange(window.workspace.arrangement)
        window.views.setCurrentIndex(1)
        bar, frames = window.grid.verticalScrollBar(), []
        for step in range(300):
            bar.setValue(step * 60)
            frames.append(milliseconds(window.grid.viewport().repaint))
            watch.pause(0.01)
        print(
            f"| {count} | {len(shoot.scenes)} | {regrouping:.0f} ms | {median(following):.0f} ms "
            f"| {median(frames):.0f} ms, {max(frames):.0f} ms |"
        )
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
