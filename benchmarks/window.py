"""Times the real window. It needs a display of 2560 by 1440 or more; Xvfb will do.

python benchmarks/window.py BIG        a folder of 24 MP photos
python benchmarks/window.py --shoot FOLDER    estimate and export a whole folder, then open it again
"""

import os
import sys
import tempfile
import time
import weakref
from collections.abc import Callable
from pathlib import Path

import psutil
from measure import resident_megabytes

STARTED = time.perf_counter()


class Watch:
    """Finds the longest gap between turns of the GUI thread's event loop."""

    def __init__(self) -> None:
        from PySide6.QtCore import QEventLoop, Qt, QTimer

        self._loop, self._done = QEventLoop(), lambda: False
        self._timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()
        self.reset()

    def reset(self) -> None:
        self.longest, self._last = 0.0, time.perf_counter()

    def _tick(self) -> None:
        now = time.perf_counter()
        self.longest, self._last = max(self.longest, (now - self._last) * 1000), now
        if self._done():
            self._loop.quit()

    def until(self, done: Callable[[], object]) -> None:
        self._done = done
        self._loop.exec()

    def pause(self, seconds: float) -> None:
        end = time.perf_counter() + seconds
        self.until(lambda: time.perf_counter() > end)

    def time(self, act: Callable[[], object], done: Callable[[], object]) -> float:
        started = time.perf_counter()
        act()
        self.until(done)
        return (time.perf_counter() - started) * 1000


def main(home: Path) -> None:
    os.environ.update({f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "CACHE")})
    from wbapp.system.process import leave_cores_to_decoders, prepare_app

    prepare_app()
    leave_cores_to_decoders()
    from statistics import median

    from wbapp.delivery.exports import Destination
    from wbapp.gui.app import start
    from wbapp.rendering.options import ExportOptions

    _app, window = start([Path(sys.argv[-1])], "auto", [])
    watch, shoot, picture = Watch(), window.workspace, window.picture

    def drawn() -> bool:
        return bool(shoot.loaded and picture.frames) and not window.display.busy

    times = {"window": time.perf_counter() - STARTED}
    awaited = {
        "a picture": lambda: picture.frames or window.arrival.image,
        "the full preview": drawn,
        "six thumbnails": lambda: all(map(window.thumbnails.image, shoot.entries[:6])),
        "its estimate": lambda: window.editing.edit,
    }
    for name, done in awaited.items():
        watch.until(done)
        times[name] = time.perf_counter() - STARTED
    print("From launch: " + ", ".join(f"{name} {at:.2f} s" for name, at in times.items()))
    watch.pause(0.3)
    watch.reset()
    watch.until(lambda: not shoot.waiting)
    stalls = {"estimating": watch.longest}

    if "--shoot" not in sys.argv:
        window.resize(2440, 1400)
        watch.pause(2)
        watch.reset()
        slider, plot = window.controls.temperature.slider, window.plot
        middle = plot.viewport().rect().center().toPointF()
        drags = {
            "slider": lambda step: slider.setValue(-150 - step),
            "plot": lambda step: plot.on_drag(middle, middle * (1 + step / 300), finished=False),
        }
        shown: list[None] = []
        window.display.drawn.connect(lambda: shown.append(None))
        for name, drag in drags.items():
            each = [
                watch.time(lambda drag=drag, step=step: drag(step), drawn) for step in range(60)
            ]
            shown.clear()
            started = time.perf_counter()
            for step in range(250):  # As a mouse reports, without waiting for the picture.
                drag(step % 60)
                watch.pause(0.007)
            interval = (time.perf_counter() - started) / len(shown) * 1000
            image = picture.frames[0].after
            print(
                f"Dragging the {name}, {image.width() * image.height() / 1e6:.1f} MP: a frame "
                f"every {interval:.1f} ms, {median(each):.1f} ms behind the pointer"
            )
        stalls["dragging"], steps = watch.longest, []
        watch.reset()
        for entry in shoot.entries[1:6]:
            watch.until(lambda entry=entry: shoot.loader.cached(entry.request))
            watch.pause(1)  # As long as a glance at the photo before.
            steps.append(watch.time(lambda: shoot.step(1), drawn))
        print(f"Stepping to a prefetched photo: {median(steps):.0f} ms, at most {max(steps):.0f}")
        stalls["stepping"] = watch.longest
        watch.reset()
        detail = watch.time(lambda: picture.zoom_to(1), lambda: len(picture.frames) == 2)
        print(f"True detail at 100%: {detail / 1000:.1f} s")
        stalls["zooming"] = watch.longest

    else:
        watch.until(lambda: not shoot.shoot.is_busy)
        watch.pause(5)
        held = resident_megabytes(psutil.Process(), proportional=True)
        print(f"Holding its {len(shoot.shoot)} photos: {held:.0f} MB")
        former = weakref.ref(shoot.shoot)
        again = watch.time(
            lambda: shoot.open([Path(sys.argv[-1])]),
            lambda: shoot.shoot is not former() and not shoot.waiting and picture.frames,
        )
        print(f"Opening them again: {again / 1000:.2f} s")

    watch.reset()
    window.deliveries.export(shoot.entries, Destination(home / "out", ExportOptions()))
    watch.until(lambda: not window.deliveries.busy)
    stalls["exporting"] = watch.longest
    print("Longest stall: " + ", ".join(f"{name} {ms:.0f} ms" for name, ms in stalls.items()))
    print(window.banner.label.text().replace(f" to {home / 'out'}", ""))
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
