"""A wedding of three scenes and two cameras, worked through in the real window."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import wbapp as api
from tests.files import CAMERA, chroma, digests, lab, middle, read_image, write_image
from tests.gui.test_reach import CONTROL, export
from tests.shoot.test_scene_commands import taste, timed, write_choice
from tests.wedding import SCENES, light_of, shoot_frame, view, with_chart, write_wedding
from wbapp.colour.lights import angle
from wbapp.colour.temperature import light_to_mired


@pytest.fixture
def wedding(tmp_path):
    return write_wedding(tmp_path / "wedding", 2)


def click_cell(user, entry, modifier=Qt.KeyboardModifier.NoModifier):
    grid = user.window.grid
    grid.verticalScrollBar().setValue(
        grid.verticalScrollBar().value() + grid.cell_of(entry).top() - 40
    )
    user.click(grid.viewport(), grid.cell_of(entry).center(), modifier)


def card_in_grid(user, entry):
    at = user.window.grid.cell_of(entry).center() - QPoint(0, 8)
    return user.pixels(user.window.grid.viewport())[
        at.y() - 2 : at.y() + 2, at.x() - 2 : at.x() + 2
    ]


def test_fixing_one_frame_of_each_scene_gives_a_consistent_set(start, wedding, wbapp, tmp_path):
    user = start(wedding)
    shoot, grid = user.shoot.shoot, user.window.grid
    user.press("G")
    assert [title.split("   ·   ")[:2] for title, _ in grid.headings()] == [
        [f"Scene {number}", "4 photos"] for number in (1, 2, 3)
    ]
    for scene in shoot.scenes:
        click_cell(user, scene[1])
        QTest.keyClick(grid, Qt.Key.Key_Return)
        user.settle()
        user.press("W")
        user.click(user.picture, user.spot(0.51))
        assert (
            "1 photo changed, " in (said := user.window.last_change.text()) and "3 followed" in said
        )
        user.press("Esc")
        user.press("G")
    export(user)
    user.wait(lambda: "12 exported" in user.window.banner.label.text())
    for place in SCENES:
        cards = [middle(read_image(path)) for path in wedding.glob(f"corrected/*_{place}_*")]
        assert len(cards) == 4 and max(map(chroma, cards)) < 2
    user.window.close()
    wbapp("correct", wedding, "--edits", "--out", tmp_path / "out")
    assert digests(tmp_path / "out") == digests(wedding / "corrected")


def test_thumbnails_follow_a_fix_and_its_undo_and_a_fix_can_be_kept_to_one_photo(start, wedding):
    user = start(wedding)
    follower = user.shoot.shoot.scenes[0][1]
    user.press("G")
    user.wait(lambda: user.window.thumbnails.image(follower))
    user.type_into(user.window.controls.temperature.number, 4200)
    user.wait(lambda: lab(card_in_grid(user, follower))[..., 2].mean() > 12)
    user.press("Ctrl+Z")
    user.wait(lambda: chroma(card_in_grid(user, follower)) < 7)
    user.press("Ctrl+Y")
    user.choose(user.window.offers.reach, "For this photo")
    assert not follower.result.leaders and user.shoot.current.decision.fix


def test_scenes_are_selected_split_merged_given_a_look_and_saved(start, wedding):
    user = start(wedding)
    shoot, grid = user.shoot.shoot, user.window.grid
    church, garden, _ = shoot.scenes
    neutral = [each.applied for each in shoot]
    user.press("G")
    user.click(grid.viewport(), grid.headings()[0][1].center())
    user.choose(user.unfolded("look").look, "Mood")
    assert {each for each, was in zip(shoot, neutral, strict=True) if each.applied != was} == set(
        church
    )

    click_cell(user, church[2])
    user.press("Alt+K")
    assert [len(scene) for scene in shoot.scenes] == [2, 2, 4, 4]
    click_cell(user, garden[0], CONTROL)
    user.press("Alt+J")
    assert len(grid.headings()) == 3
    user.window.close()
    again = start(wedding).shoot.shoot
    assert [len(scene) for scene in again.scenes] == [2, 6, 4]
    assert again.scenes[0][0].decision.look.name == "Mood"


def test_filters_narrow_the_shoot_and_a_jpeg_lies_behind_its_raw(start, wedding):
    raw = wedding / "One_garden_0.dng"
    timed(write_image(raw.with_suffix(".jpg"), api.correct(raw, method="as-shot")), 1800)
    user = start(wedding)
    filters, shown = user.window.filters, lambda: [each.path.name for each in user.shoot.entries]
    assert len(shown()) == 12 and filters.count.text() == "13 photos in 3 scenes"
    user.choose(filters.camera, "Two")
    assert len(shown()) == 6 and user.shoot.current.path.name.startswith("Two")
    user.choose(filters.camera, "All cameras")
    user.choose(filters.kind, "JPEG and others")
    assert shown() == ["One_garden_0.jpg"]
    user.choose(filters.kind, "RAW and JPEG")
    assert user.shoot.current.path == raw
    user.press("A")
    user.choose(filters.state, "Accepted")
    assert shown() == [raw.name] and user.shoot.current.jpeg.decision.accepted
    user.choose(filters.state, "Edited")
    assert shown() == []
    for keys in ("Right", "G", "Down", "Ctrl+A"):
        user.press(keys)
    assert user.shoot.current.path == raw


def test_a_reference_is_pinned_beside_the_photo_and_matched_to(start, wedding):
    user = start(wedding)
    user.type_into(user.window.controls.temperature.number, 3600)
    user.press("P")
    for _ in range(5):
        user.press("Right")
    user.settle()
    user.wait(lambda: user.window.reference.image)
    shown = user.pixels(user.window.reference)
    y, x = shown.shape[0] // 2, shown.shape[1] // 2
    assert lab(shown[y - 2 : y + 2, x - 2 : x + 2])[..., 2].mean() > 8
    user.press("Ctrl+Shift+S")
    assert user.window.controls.temperature.number.value() == pytest.approx(3600, abs=5)
    user.press("P")
    assert not user.window.reference.isVisible()


def test_a_chart_is_found_shown_and_offered_and_so_is_a_grey_card(start, wedding):
    shoot_frame(wedding / "chart.dng", with_chart(view("astronaut", 1)), 3000, 30)
    user = start(wedding)
    (church, garden, _), offers = user.shoot.shoot.scenes, user.window.offers
    user.wait(offers.chart.isVisible)
    user.click(offers.chart)
    assert (
        max(angle(each.applied, light_of(3000, each.analysis.facts.camera_name)) for each in church)
        < 0.3
    )
    user.shoot.show(church[-1])
    assert church[-1].decision.fix.origin == "chart" and len(user.picture.chart) == 4

    user.shoot.show(garden[0])
    user.settle()
    assert not offers.chart.isVisible() and not user.picture.chart
    user.press("W")
    user.click(user.picture, user.spot(0.51))
    user.click(offers.grey)
    assert (
        max(angle(each.applied, light_of(6200, each.analysis.facts.camera_name)) for each in garden)
        < 0.3
    )


def test_the_cameras_balance_is_always_an_answer(start, raw):
    user = start(raw)
    user.wait(lambda: "As shot" in [button.text() for button in user.window.answers.buttons])
    user.click(next(each for each in user.window.answers.buttons if each.text() == "As shot"))
    assert user.editing.light == user.shoot.current.analysis.before


def test_a_time_lapses_curve_runs_through_its_keyframes(start, tmp_path):
    for index in range(8):
        shoot_frame(
            tmp_path / f"{index}.dng", view("motorcycle", index), 6000 - 300 * index, 60 * index
        )
    user = start(tmp_path)
    plot, tabs = user.window.time_plot, user.window.plots.tabBar()
    user.press("Ctrl+A")
    user.window.menus.actions["smooth"].trigger()
    user.click(tabs, tabs.tabRect(2).center())
    user.wait(lambda: len(plot.estimates.data) == 8)
    for frame, kelvin in ((2, 6500), (7, 3500)):
        user.click(
            plot.viewport(), plot.to_widget(frame, np.mean(plot.box.viewRange()[1])).toPoint()
        )
        user.settle()
        user.type_into(user.window.controls.temperature.number, kelvin)
    user.wait(lambda: len(plot.keyframes.data) == 2)
    curve = -1e6 / plot.curve.getData()[1]
    assert curve[[1, 6]] == pytest.approx([6500, 3500], abs=2) and (np.diff(curve) < 0).all()


def test_the_window_learns_a_look_and_offers_it_from_then_on(start, tmp_path):
    for index, kelvin in enumerate(1e6 / np.linspace(150, 350, 16)):
        path = shoot_frame(
            tmp_path / f"old/{index}.dng", view("motorcycle", index % 9), kelvin, None
        )
        write_choice(path, taste(light_of(kelvin)), "lightroom")
    user = start(tmp_path / "old")
    before = user.editing.light
    user.window.menus.actions["learn"].trigger()
    user.give_path(tmp_path / "Warm.look")
    user.wait(lambda: "you like it warmer" in user.window.banner.label.text())
    assert user.editing.light == before
    user.window.close()
    again = start(shoot_frame(tmp_path / "new/a.dng", view("motorcycle", 0), 6500, None))
    again.wait(lambda: again.unfolded("look").look.findText("Warm") > 0)
    neutral = again.shoot.current.analysis.estimate.light
    again.choose(again.unfolded("look").look, "Warm")
    assert light_to_mired(again.editing.light, CAMERA)[0] < light_to_mired(neutral, CAMERA)[0] - 8
    again.type_into(again.window.controls.temperature.number, 8000)
    again.window.menus.actions["add_to_look"].trigger()
    again.wait(lambda: "Warm now rests on 17." in again.window.banner.label.text())
