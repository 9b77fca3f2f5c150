"""Retakes the screenshots, on made-up RAW files of scikit-image's public-domain and CC0 photos."""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
SHOOT = (
    ("coffee", (900, 600), 3300),
    ("astronaut", (768, 768), 3000),
    ("chelsea", (900, 600), 4200),
    ("rocket", (900, 600), 7000),
)


def main(home: Path) -> None:
    os.environ.update({f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "DATA", "CACHE")})
    sys.path[:0] = [str(ROOT), str(ROOT / "benchmarks")]
    from window import Watch

    from tests.files import scene, write_dng
    from tests.wedding import clock, light_of
    from wbapp.gui.app import start

    for minute, (name, size, kelvin) in enumerate(SHOOT):
        for step in range(6):
            frame = scene(name, size)[12 * step :, 18 * step :][: size[1] - 72, : size[0] - 108]
            light, path = np.array(light_of(kelvin)), home / f"shoot/IMG_{minute}{step}.dng"
            if name == "astronaut":  # A lamp on one side, and a window on the other.
                daylit = np.clip(np.linspace(-1.2, 2.2, frame.shape[1]), 0, 1)[:, None]
                light = light + daylit * (light_of(6800) - light)
            taken = clock(1800 * minute + 9 * step)
            write_dng(path, frame, light, as_shot=light_of(4800), model="Example", taken=taken)
    _app, window = start([home / "shoot"], "cpu", [])
    window.resize(1280, 800)
    window.picture.split = 0.44
    watch, workspace, actions = Watch(), window.workspace, window.menus.actions

    def save(name: str) -> None:
        watch.pause(2)
        window.grab().save(str(ROOT / "docs" / f"{name}.jpg"), quality=88)

    watch.until(lambda: window.editing.edit and not workspace.waiting)
    watch.pause(1)
    actions["review"].trigger()
    save("review")
    actions["plot_large"].trigger()
    window.review.close()
    workspace.show(workspace.entries[12])
    save("plot")
    actions["plot_large"].trigger()
    save("window")
    actions["grid"].trigger()
    save("grid")
    actions["faces"].trigger()
    window.grid.resize_cells(300)
    watch.pause(4)
    save("faces")
    actions["grid"].trigger()
    actions["side"].trigger()
    window.sections["mixed"].unfold(True)
    workspace.show(workspace.entries[6])
    save("mixed-light")
    window.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
