"""The window leads a photographer through a shoot, and keeps out of the way."""

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF

import wbapp
from tests.editors.test_their_balances import written
from tests.files import CAMERA, digests, photo, write_image
from tests.shoot.test_mixed import write_mixed
from tests.wedding import light_of, shoot_frame, view, write_wedding
from wbapp.colour.temperature import light_to_mired
from wbapp.gui.model.review import Stage

LIGHTS = [
    *(("astronaut", 5600, 0), ("motorcycle", 3100, 0), ("astronaut", 4300, 45)),
    *(("motorcycle", 6800, 0), ("astronaut", 3000, -45), ("motorcycle", 4800, 0)),
    *(("astronaut", 3700, 0), ("motorcycle", 5200, 45)),
]
"""A subject, the kelvin that it seems to be lit by, and the mired by which that misleads."""


def mired_of(light):
    return light_to_mired(light, CAMERA)[0]


def answers(user):
    buttons = user.window.page.answers.buttons
    user.wait(lambda: all(each.answer for each in buttons))
    return [each.answer for each in buttons]


def test_a_day_of_500_frames_is_handed_off_in_fifteen_actions(start, tmp_path):
    wanted = {}
    for number in range(500):
        subject, kelvin, misleads = LIGHTS[light := number * len(LIGHTS) // 500]
        frame = cv2.resize(view(subject, number % 12), (192, 128), interpolation=cv2.INTER_AREA)
        frame[:2, :2] = number / 2000
        path, seconds = tmp_path / f"{number:03}.nef", 3600 * light + 8 * number
        wanted[shoot_frame(path, frame, kelvin, seconds, as_shot=light_of(kelvin))] = (
            1e6 / kelvin + misleads
        )
    with wbapp.open(tmp_path):  # Into the cache, or the waits below would time the estimating.
        pass
    user, actions = start(tmp_path), ["Open"]
    review, bar = user.window.review, user.window.review_bar

    def press(key):
        actions.append(key)
        user.press(key)

    def misses():
        return np.array([abs(mired_of(x.applied) - wanted[x.path]) for x in user.shoot.entries])

    user.wait(lambda: review.stage is Stage.offered)
    assert bar.label.text().startswith("500 photos under 8 lights") and (misses() > 25).sum() > 150
    press("Return")
    while review.is_under_way:
        target, offered = wanted[user.shoot.current.path], answers(user)
        best = int(np.argmin([abs(mired_of(each.light) - target) for each in offered]))
        if abs(mired_of(offered[best].light) - target) > 15 and best in (0, 3):
            actions.append("Click")  # Which offers lights beyond it.
            user.click(user.window.page.answers.buttons[best])
            user.wait(lambda offered=offered: answers(user) != offered)
            continue
        settled = bar.progress.value()
        press("Return" if offered[best].is_applied else str(best + 1))
        assert bar.progress.value() > settled
    assert "All 500 photos are settled" in bar.label.text() and misses().mean() < 12
    assert (misses() > 25).sum() < 10
    press("Return")
    user.click(user.dialog().go)
    user.wait(lambda: "500 sidecars written" in user.window.banner.label.text())
    assert len([*actions, "Write"]) <= 15
    assert all(abs(1e6 / written(path) - wanted[path]) < 30 for path in list(wanted)[::25])


@pytest.fixture
def wedding(tmp_path):
    return write_wedding(tmp_path / "wedding", frames=6)


def test_keeping_moves_nothing_and_the_review_can_be_left_resumed_and_undone(start, wedding):
    user = start(wedding)
    review, lights = user.window.review, [entry.applied for entry in user.shoot.entries]
    user.press("N")
    first, count = user.shoot.current, len(review.steps)
    assert count > 1 and user.window.page.followers.entries
    assert [each.light for each in answers(user) if each.is_applied] == [user.editing.light]
    user.press("N")
    assert user.shoot.current.scene != first.scene and len(review.steps) == count
    kept = user.shoot.current
    user.press("Return")
    assert np.allclose([entry.applied for entry in user.shoot.entries], lights)
    assert not any(entry.needs_a_look for entry in user.shoot.shoot.scene_of(kept))
    user.press("Ctrl+Z")
    user.wait(lambda: len(review.steps) == count)
    assert user.shoot.current is kept
    user.press("Return")
    user.press("Esc")
    assert not user.window.page.answers.isVisible() and user.window.filmstrip.isVisible()
    user.window.close()

    again = start(wedding)
    again.wait(lambda: again.window.review.stage is Stage.offered)
    again.press("Return")
    assert (again.shoot.current.path, len(again.window.review.steps)) == (first.path, count - 1)


def test_no_key_of_lightrooms_makes_an_edit(start, wedding):
    user = start(wedding)
    before = digests(wedding)
    user.press("Ctrl+A")
    for key in [*"XZCVUPBQT0123456789`+-", *(f"Ctrl+{each}" for each in "CVRKJMBG[]'")]:
        user.press(key)
    user.shoot.shoot.save()
    assert digests(wedding) == before and not user.shoot.shoot.history.done


def test_the_sliders_stay_put_and_open_sections_are_remembered(start, tmp_path):
    shoot_frame(tmp_path / "1.dng", view("astronaut", 0), 5000, 0)
    write_mixed(tmp_path / "2.dng", seconds=9000)
    write_image(tmp_path / "3.jpg", photo("motorcycle"))
    user = start(tmp_path)
    assert not any(section.is_open for section in user.window.sections.values())
    user.unfolded("mixed")
    row, places = user.window.controls.temperature, set()
    for entry in sorted(user.shoot.entries, key=lambda each: each.path):
        user.shoot.show(entry)
        user.settle()
        places.add(row.slider.mapTo(user.window, QPoint()).toTuple())
    assert len(places) == 1 and any(entry.mixture for entry in user.shoot.entries)
    user.type_into(row.number, "20 cooler")
    assert (row.label.text(), row.number.text()) == ("Cool, warm", "20 cooler")
    assert "cooler than it was shot" in user.window.verdict.text()
    user.window.close()
    assert [name for name, x in start(tmp_path).window.sections.items() if x.is_open] == ["mixed"]


def test_the_plot_runs_as_the_slider_does_and_shows_the_pulls_and_the_photo(start, wedding):
    user = start(wedding)
    plot, leader = user.window.plot, user.shoot.current
    was = plot.edit_position.x()
    user.type_into(user.window.controls.temperature.number, 3600)
    assert plot.edit_position.x() > was
    user.press("Right")
    user.settle()
    assert user.shoot.current is not leader and {"Camera", "Fixes"} <= plot.key.entries.keys()
    assert not plot.tiles.placed
    user.press("E")
    user.wait(lambda: len(plot.tiles.placed) > 2)
    room = QRectF(plot.box.sceneBoundingRect())
    assert all(room.contains(area) for _, area in plot.tiles.placed)
    light, area = plot.tiles.placed[0]
    user.click(plot.viewport(), area.center().toPoint() + QPoint(9, 9))
    assert user.editing.light == light


def test_the_grid_packs_small_scenes(start, tmp_path):
    for index in range(4):
        frame = view("astronaut", index)
        shoot_frame(tmp_path / f"{index}.dng", frame, 4000, 5000 * (index // 2) + index)
    user = start(tmp_path)
    user.press("G")
    grid, entries = user.window.grid, user.shoot.entries
    assert len({grid.cell_of(entry).top() for entry in entries}) == 1
    (_, first), (title, second) = grid.headings()
    assert title.startswith("Scene 2") and not first.intersects(second)
    user.click(grid.viewport(), second.center())
    assert user.shoot.selection == set(entries[2:])
