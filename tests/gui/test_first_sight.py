"""What is on screen before a photo is decoded or estimated, and during a drag."""

import io
import shutil
import threading
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from PySide6.QtGui import QFontMetrics

from tests.files import TUNGSTEN, photo, scene, write_dng, write_image
from wbapp.decoding.raw.embedded import embedded_preview
from wbapp.estimators.methods import Estimators
from wbapp.gui.browser.cell import short_name
from wbapp.gui.model.loader import Loader
from wbapp.gui.model.names import telling_starts
from wbapp.gui.viewer import frames
from wbapp.workers.analyser import Analyser


def with_preview(path, pixels):
    Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=95)
    tifffile.imwrite(
        path, iter([jpeg.getvalue()]), shape=pixels.shape, dtype="uint8", compression="jpeg",
        photometric="ycbcr", subfiletype=1, rowsperstrip=len(pixels), metadata=None, append="force",
    )  # fmt: skip
    return path


@pytest.fixture
def held(monkeypatch):
    """Keeps a method from starting until the test lets it."""
    gates = []

    def hold(owner, name):
        real, go = getattr(owner, name), threading.Event()
        monkeypatch.setattr(owner, name, lambda *given: go.wait(30) and real(*given))
        gates.append(go)
        return go

    yield hold
    for go in gates:
        go.set()


def test_a_raws_own_preview_is_shown_as_it_is_until_the_raw_is_decoded(start, tmp_path, held):
    blue = np.full((256, 384, 3), (40, 90, 200), np.uint8)
    path = with_preview(write_dng(tmp_path / "a.dng", light=TUNGSTEN), blue)
    user, go = start(), held(Loader, "_decode")
    user.shoot.open([path])
    user.wait(lambda: user.picture.frames)
    assert user.patch(0.7).mean((0, 1)) == pytest.approx(blue[0, 0], abs=3)
    go.set()
    user.settle()
    assert user.patch(0.7).mean((0, 1)) != pytest.approx(blue[0, 0], abs=30)


def test_a_preview_is_turned_upright_and_a_tiny_one_is_passed_over(tmp_path):
    turned = with_preview(write_dng(tmp_path / "a.dng", orientation=6), photo())
    pixels = embedded_preview(turned, 1000).pixels
    assert np.abs(pixels - np.rot90(photo(), -1).astype(int)).mean() < 4
    tiny = with_preview(write_dng(tmp_path / "b.dng"), photo(size=(160, 120)))
    assert embedded_preview(tiny, 1000) is None


def test_thumbnails_wait_neither_for_estimates_nor_for_the_photos_before(start, tmp_path, held):
    for number in range(60):
        write_image(tmp_path / f"shoot/{number:02}.jpg", photo(size=(60 + number, 40)))
    user = start()
    held(Estimators, "estimate")
    user.shoot.open([tmp_path / "shoot"])
    user.wait(lambda: user.shoot.entries and user.window.thumbnails.image(user.shoot.entries[-1]))
    assert user.shoot.waiting == 60


@pytest.fixture
def large_folder(tmp_path):
    first = write_image(tmp_path / "shoot/000.jpg", np.full((40, 60, 3), (40, 90, 200), np.uint8))
    for number in range(1, 200):
        shutil.copy(first, first.with_name(f"{number:03}.jpg"))
    return first.parent


def test_a_large_folders_first_photo_waits_for_no_other_file(start, large_folder, held):
    user, go = start(), held(Analyser, "identify")
    held(Estimators, "estimate")
    arrival = user.window.arrival
    user.shoot.open([large_folder])
    user.wait(lambda: arrival.image)
    shown = user.pixels(arrival)
    assert arrival.isVisible() and arrival.caption.text() == "Opening 200 photos…"
    centre = shown[len(shown) // 2, shown.shape[1] // 2].tolist()
    assert centre == pytest.approx([40, 90, 200], abs=3)
    go.set()
    user.wait(lambda: user.picture.frames)
    assert user.picture.isVisible() and not arrival.isVisible()


def test_a_large_folder_that_fails_to_open_gives_the_welcome_back(start, large_folder, monkeypatch):
    def fail(*_):
        raise OSError("the card was pulled out")

    user = start()
    welcome = user.window.pages.currentWidget()
    monkeypatch.setattr(Analyser, "known", fail)
    user.shoot.open([large_folder])
    user.wait(lambda: "pulled out" in user.window.banner.label.text())
    assert welcome.isVisible()


def test_a_drag_shows_drafts_and_ends_on_the_full_picture(start, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "_DRAFTED_FROM_PIXELS", 1000)
    user = start(write_dng(tmp_path / "a.dng", scene(size=(600, 400)), TUNGSTEN))

    def sharpness(frame):
        green = np.array(frame.after.constBits())[1::4].astype(int)
        return np.abs(np.diff(green)).mean()

    full, seen = sharpness(user.picture.frames[0]), []
    user.window.display.drawn.connect(lambda frame: seen.append(sharpness(frame)))

    def nudge_until_drafted():
        user.press("Alt+Up")
        user.press("Alt+Down")
        return min(seen, default=full) < 0.8 * full

    user.wait(nudge_until_drafted)
    user.settle()
    assert seen[-1] == pytest.approx(full, rel=0.05)


@pytest.mark.parametrize(
    "pattern",
    [
        "2020-06-12 Wedding of the year {}",
        "{}_the-wedding-final-edit",
        "Wedding day {} by the lake",
    ],
)
def test_names_that_are_cut_keep_what_tells_them_apart(qapp, pattern):
    numbers, metrics = ("0412", "0413", "0520"), QFontMetrics(qapp.font())
    paths = [Path(f"{pattern.format(number)}.jpg") for number in numbers]
    starts, width = telling_starts(paths), metrics.horizontalAdvance("0" * 12)
    for path, number in zip(paths, numbers, strict=True):
        short = short_name(path.name, starts[path.stem], metrics, width)
        assert number in short and metrics.horizontalAdvance(short) <= width
