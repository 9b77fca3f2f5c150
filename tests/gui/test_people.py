"""Faces, the skin picker and a fix's reach, in the real window."""

import pytest
from PySide6.QtCore import QPoint

from tests.files import CAMERA, rate, scene
from tests.shoot.test_people import CHEEK
from tests.wedding import shoot_frame, view
from wbapp.colour.chromaticity import light_to_chromaticity
from wbapp.colour.skin import PREFERRED_HUE, hue_of


@pytest.fixture
def user(start, tmp_path):
    for index, (kelvin, seconds) in enumerate(((3000, 0), (3100, 10), (6000, 3000))):
        frame = scene("astronaut", (320, 320)) * (1 - 0.1 * index)
        shoot_frame(tmp_path / f"in/{index}.dng", frame, kelvin, seconds)
    shoot_frame(tmp_path / "in/3.dng", view("coffee", 0), 4000, 6000)
    return start(tmp_path / "in")


def skin_of(entry):
    return entry.skin.colour - light_to_chromaticity(entry.applied, CAMERA)


def test_a_face_is_balanced_on(user):
    first, follower, *_ = user.shoot.entries
    assert user.window.offers.reached.text() == "1 will follow, others may learn from it"
    user.type_into(user.window.controls.temperature.number, 6000)
    assert user.window.offers.reached.text() == "1 followed"
    assert user.window.last_change.text() == "Light: 1 photo changed, and 1 followed."
    assert follower.result.is_led and hue_of(skin_of(first)) > PREFERRED_HUE + 10
    user.press("Shift+F")
    user.click(user.picture, user.spot(*CHEEK[::-1]))
    assert hue_of(skin_of(first)) == pytest.approx(PREFERRED_HUE, abs=8)


def test_match_ev_shows_its_stops_and_leaves_before_and_later_changes_alone(user):
    first, second, *_ = user.shoot.entries
    tone, exposure = user.unfolded("tone"), user.window.controls.exposure.number
    before = user.patch(0.2).mean()
    user.click(tone.switches["match_exposure"], QPoint(6, 8))
    user.click(tone.for_all)
    user.settle()
    assert exposure.value() == pytest.approx(first.edit.exposure, abs=0.01) and exposure.value() < 0
    assert user.patch(0.2).mean() == before
    matched = second.edit.exposure
    user.type_into(exposure, 1)
    assert (first.edit.exposure, second.edit.exposure) == (1, matched) and matched > 0


def test_the_grid_shows_faces_before_and_after_at_any_size_and_filters(user):
    grid, entries = user.window.grid, list(user.shoot.entries)
    user.press("F")
    cell = grid.cell_of(entries[0])

    def warmth(across):
        at = cell.center().y(), cell.left() + int(across * cell.width())
        red, _, blue = user.pixels(grid.viewport())[at].astype(int)
        return red - blue

    user.wait(lambda: warmth(0.25) > warmth(0.75) + 30)
    assert entries[3] not in grid._row_of
    user.window.grid_options.size_slider.setValue(500)
    assert grid.cell_of(entries[0]).width() > 1.5 * cell.width()

    user.choose(user.window.filters.state, "With people")
    assert user.shoot.entries == entries[:3]
    rate(entries[2].path, 4)
    user.choose(user.window.filters.stars, "★★★ or more")
    user.wait(lambda: user.shoot.entries == [entries[2]])
