"""Faces, the skin picker and a fix's reach, in the real window."""

import numpy as np
import pytest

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


def test_a_face_is_balanced_on_and_matched_to(user):
    first, follower, other, _ = user.shoot.entries
    assert user.window.offers.reached.text() == "1 will follow, others may learn from it"
    user.type_into(user.window.controls.temperature.number, 6000)
    assert user.window.offers.reached.text() == "1 followed"
    assert user.window.last_change.text() == "Light: 1 photo changed, and 1 followed."
    assert follower.result.is_led and hue_of(skin_of(first)) > PREFERRED_HUE + 10
    user.press("Shift+F")
    user.click(user.picture, user.spot(*CHEEK[::-1]))
    assert hue_of(skin_of(first)) == pytest.approx(PREFERRED_HUE, abs=8)
    user.press("Esc")
    user.press("Ctrl+A")
    user.window.menus.actions["match_skin"].trigger()
    assert np.allclose(skin_of(other), skin_of(first), atol=0.005)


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
