import cv2
import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLabel,
    QStyle,
)

from tests.files import (
    CAMERA,
    DAYLIGHT,
    TUNGSTEN,
    chart,
    chroma,
    middle,
    photo,
    read_image,
    write_dng,
    write_image,
)
from wbapp.colour.casts import Cast
from wbapp.colour.lights import angle, rgb_to_rg
from wbapp.colour.temperature import light_to_mired, light_to_temperature
from wbapp.system.bundled import RESOURCES

NO_KEY, NO_BUTTON = Qt.KeyboardModifier.NoModifier, Qt.MouseButton.NoButton


def scroll(widget, at, notches):
    phase, point = Qt.ScrollPhase.NoScrollPhase, QPointF(at)
    event = QWheelEvent(
        point,
        widget.mapToGlobal(point),
        QPoint(),
        QPoint(0, 120 * notches),
        NO_BUTTON,
        NO_KEY,
        phase,
        False,
    )
    QApplication.sendEvent(widget, event)


def handle(slider):
    along = QStyle.sliderPositionFromValue(
        slider.minimum(), slider.maximum(), slider.value(), slider.width() - 12
    )
    return QPoint(along + 6, slider.height() // 2)


def all_agree(user):
    """The plot's marker, the sliders and the picture show one light."""
    user.settle()
    light, controls = user.editing.light, user.window.controls
    plot = user.window.plot
    assert plot.to_data(plot.edit_position).toTuple() == pytest.approx(rgb_to_rg(light), abs=0.003)
    kelvin, tint = light_to_temperature(light, user.shoot.current.analysis.camera)
    assert controls.temperature.number.value() == pytest.approx(kelvin, rel=2e-3)
    assert controls.tint.number.value() == pytest.approx(tint, abs=0.6)
    return light


def test_the_empty_window_says_how_to_begin_and_opens_by_menu_and_by_drop(start, raw, tmp_path):
    user = start()
    assert any(
        "Drop photos" in label.text()
        for label in user.window.findChildren(QLabel)
        if label.isVisible()
    )
    user.press("Ctrl+O")
    user.give_path(raw)
    user.wait(lambda: user.window.windowTitle() == "chart.dng - wbapp")

    (data := QMimeData()).setUrls([QUrl.fromLocalFile(str(write_image(tmp_path / "été.jpg")))])
    details = (
        Qt.DropAction.MoveAction | Qt.DropAction.CopyAction,
        data,
        Qt.MouseButton.LeftButton,
        NO_KEY,
    )
    for event in (QDragEnterEvent(QPoint(9, 9), *details), QDropEvent(QPointF(9, 9), *details)):
        QApplication.sendEvent(user.window, event)
        assert event.dropAction() == Qt.DropAction.CopyAction
    user.wait(lambda: "été.jpg" in user.window.windowTitle())
    user.window.menus.recent.aboutToShow.emit()
    user.window.menus.recent.actions()[1].trigger()
    user.wait(lambda: "chart.dng" in user.window.windowTitle())


def test_a_raw_is_corrected_picked_undone_and_exported(start, raw, tmp_path):
    user = start(raw)
    estimate = all_agree(user)
    assert chroma(user.patch(0.6)) < chroma(user.patch(0.4)) / 2
    assert len(user.window.plot.clusters.data) == len(user.shoot.current.analysis.estimate.centres)

    user.press("W")
    user.drag(user.picture, user.spot(0.4, 0.4), user.spot(0.6, 0.6))
    assert angle(all_agree(user), TUNGSTEN) < 0.1
    assert chroma(user.patch(0.6)) < 0.6
    QTest.mouseMove(user.picture, user.spot(0.62))
    assert [int(word) for word in user.window.readout.text().split()[1::2]] == pytest.approx(
        user.patch(0.6)[0, 0].tolist(), abs=1
    )
    user.press("Ctrl+Z")
    assert all_agree(user) == estimate
    user.press("Ctrl+Y")
    user.settle()

    user.press("Ctrl+E")
    user.click(user.dialog().go)
    user.wait(lambda: "1 exported" in user.window.banner.label.text())
    assert middle(read_image(tmp_path / "corrected/chart.jpg")).mean((0, 1)) == pytest.approx(
        user.patch(0.6).mean((0, 1)), abs=1.5
    )
    user.focus()
    user.press("Ctrl+Shift+R")
    assert all_agree(user) == estimate


def test_sliders_typed_values_presets_and_strength(start, raw):
    user = start(raw)
    controls, estimate, before = (
        user.window.controls,
        user.editing.light,
        user.patch(0.6).mean((0, 1)),
    )
    slider = controls.temperature.slider
    user.drag(slider, handle(slider), handle(slider) + QPoint(30, 0))
    all_agree(user)
    assert user.patch(0.6).mean((0, 1))[2] < before[2] - 10
    user.press("Ctrl+Z")
    assert all_agree(user) == estimate

    user.type_into(controls.temperature.number, 2850)
    user.type_into(controls.tint.number, 0)
    assert angle(all_agree(user), TUNGSTEN) < 0.05
    assert controls.preset.currentText() == "Tungsten"
    user.type_into(controls.tint.number, 5)
    assert controls.preset.currentIndex() == -1
    user.choose(controls.preset, "Candle")
    assert light_to_temperature(all_agree(user), CAMERA)[0] == pytest.approx(1900, abs=5)
    user.type_into(user.unfolded("look").strength.number, 0)
    assert angle(all_agree(user), DAYLIGHT) < 0.01
    assert np.abs(user.patch(0.6).astype(int) - user.patch(0.4)).max() <= 1

    user.choose(controls.preset, "Auto")
    user.type_into(user.unfolded("look").warmth.number, 25)
    assert light_to_mired(all_agree(user), CAMERA)[0] == pytest.approx(
        light_to_mired(estimate, CAMERA)[0] - 25, abs=0.5
    )
    controls.tint.slider.setFocus()
    tint = controls.tint.number.value()
    user.press("Right")
    assert controls.tint.number.value() == tint + 1


def test_tint_does_not_disturb_a_cast_that_is_bluer_than_any_temperature(start, tmp_path):
    user = start(write_image(tmp_path / "a.jpg"))
    user.editing.set_light(Cast((0.3, 1, 3)))
    user.type_into(user.window.controls.tint.number, user.window.controls.tint.number.value() + 1)
    assert 150 < int(user.window.controls.temperature.number.text().removesuffix(" warmer")) < 455
    assert angle(user.editing.light, (0.3, 1, 3)) < 0.3


def test_a_jpegs_sliders_count_from_the_photo_as_it_is(start, raw, tmp_path):
    user = start(write_image(tmp_path / "a.jpg"), raw)
    rows = user.window.controls.temperature, user.window.controls.tint
    user.shoot.show(user.shoot.shoot[tmp_path / "a.jpg"])
    user.settle()
    user.editing.use_as_shot()
    assert [row.number.text() for row in rows] == ["as it is", "as it is"]
    user.type_into(rows[0].number, 60)
    red, _, blue = user.editing.light
    assert blue > 1.3 * red  # Taking a blue cast out makes the photo warmer.
    user.shoot.show(user.shoot.shoot[raw])
    user.settle()
    assert rows[0].number.text().endswith(" K") and not user.shoot.current.decision.fix


@pytest.mark.parametrize("size", [(1280, 720), (1366, 768), (1440, 900), (1920, 1080)])
def test_the_plot_is_in_view_and_leaves_most_of_the_panel_to_the_rest(start, raw, size):
    user = start(raw)
    user.window.resize(*size)
    user.qtbot.wait(50)
    panel, plots = user.window.panel, user.window.plots
    assert panel.rect().contains(plots.geometry())
    assert 190 <= plots.height() < 0.4 * panel.height()
    assert user.window.controls.exposure.number.visibleRegion().boundingRect().height() > 10


def test_a_light_that_is_set_far_off_is_brought_into_the_plot(start, raw):
    user = start(raw)
    for kelvin in (1800, 30_000):
        user.type_into(user.window.controls.temperature.number, kelvin)
        assert user.window.plot.box.sceneBoundingRect().contains(user.window.plot.edit_position)


def test_the_plot_previews_adopts_drags_zooms_and_saves(start, raw, tmp_path):
    user = start(raw)
    plot, estimate, corrected = user.window.plot, user.editing.light, user.patch(0.6)
    centres = user.shoot.current.analysis.estimate.centres
    cluster = centres[angle(centres, np.add(DAYLIGHT, TUNGSTEN)).argmin()]
    at, canvas = plot.to_widget(*rgb_to_rg(cluster)).toPoint(), plot.viewport()

    QTest.mouseMove(canvas, at + QPoint(1, 0))
    QTest.mouseMove(canvas, at)
    user.wait(lambda: np.abs(user.patch(0.6).astype(int) - corrected).max() > 5)
    assert "likely" in plot.readout and " K" in plot.readout
    assert user.editing.light == estimate
    user.click(canvas, at)
    assert angle(all_agree(user), cluster) < 0.01

    user.drag(canvas, at, plot.to_widget(*rgb_to_rg(TUNGSTEN)).toPoint())
    assert angle(all_agree(user), TUNGSTEN) < 0.4
    assert chroma(user.patch(0.6)) < 1.5
    user.press("Ctrl+Z")
    assert angle(user.editing.light, cluster) < 0.01

    user.press("R")
    whole = plot.box.viewRect()
    scroll(canvas, canvas.rect().center(), 2)
    zoomed = plot.box.viewRect()
    user.drag(canvas, at, at + QPoint(30, 0), Qt.MouseButton.RightButton)
    assert zoomed.width() < whole.width() and plot.box.viewRect().x() > zoomed.x()
    user.press("R")
    assert plot.box.viewRect().width() == pytest.approx(whole.width(), rel=0.03)

    for name in ("plot.png", "plot.svg"):
        user.window.menus.actions["save_plot"].trigger()
        user.give_path(tmp_path / name)
    saved = cv2.resize(
        read_image(tmp_path / "plot.png"), canvas.size().toTuple(), interpolation=cv2.INTER_AREA
    )
    assert np.abs(saved - user.pixels(canvas).astype(int)).mean() < 4
    assert "6500 K" in (tmp_path / "plot.svg").read_text()

    buttons = user.window.answers.buttons
    user.wait(lambda: any(x.answer and x.answer.light == user.editing.light for x in buttons))
    other = next(each for each in buttons if not each.isChecked())
    wanted = other.answer.light
    user.click(other)
    assert all_agree(user) == pytest.approx(wanted)
    user.press("O")
    user.wait(lambda: len(plot.markers["Others"].data) == 9)


def test_split_side_by_side_and_the_held_key(start, raw):
    user = start(raw)
    before, after = user.patch(0.4), user.patch(0.6)
    user.drag(user.picture, user.spot(0.5), user.spot(0.2))
    assert np.abs(user.patch(0.4).astype(int) - after).max() <= 1
    QTest.keyPress(user.picture, Qt.Key.Key_B)
    assert np.abs(user.patch(0.6).astype(int) - before).max() <= 1
    QTest.keyRelease(user.picture, Qt.Key.Key_B)
    assert np.array_equal(user.patch(0.6), after)

    user.press("Y")
    user.settle()
    left, right = np.array_split(user.pixels(), 2, axis=1)
    assert middle(left).mean((0, 1)) == pytest.approx(before.mean((0, 1)), abs=1)
    assert middle(right).mean((0, 1)) == pytest.approx(after.mean((0, 1)), abs=1)


def test_100_per_cent_shows_the_files_own_pixels_and_pans(start, tmp_path):
    grain = np.random.default_rng(0).integers(0, 255, (1500, 3000, 1), np.uint8).repeat(3, 2)
    user = start(write_image(tmp_path / "a.tif", grain, quality=None))

    def shows_true_pixels():
        corner = -user.picture.view.origin().toPoint()
        return np.array_equal(
            user.pixels()[100:300, 100:300],
            grain[corner.y() + 100 :, corner.x() + 100 :][:200, :200],
        )

    user.press("Ctrl+1")
    user.wait(shows_true_pixels)
    origin = user.picture.view.origin()
    user.drag(user.picture, QPoint(50, 50), QPoint(350, 250))
    assert user.picture.view.origin() - origin == QPointF(300, 200)
    user.wait(shows_true_pixels)
    scroll(user.picture, QPoint(200, 200), 1)
    assert user.picture.view.zoom == 1.25
    QTest.mouseDClick(user.picture, Qt.MouseButton.LeftButton, pos=QPoint(200, 200))
    user.wait(lambda: user.picture.view.zoom is None and len(user.picture.frames) == 1)


def test_clipping_histogram_and_a_refused_pick(start, tmp_path):
    blown = chart()
    blown[:, 300:] = 9
    user = start(write_dng(tmp_path / "a.dng", blown))
    counts = user.window.histogram.counts
    assert counts[1, -1] / counts[1].sum() == pytest.approx(84 / 384, abs=0.02)
    user.press("J")
    user.wait(lambda: chroma(user.patch(0.9)) > 40)
    user.press("W")
    user.click(user.picture, user.spot(0.9))
    assert "clipped" in user.window.banner.label.text()
    assert not user.shoot.shoot.history.done


def test_the_semantic_method_shows_its_mask_among_the_clusters(start, tmp_path):
    user = start(write_image(tmp_path / "a.jpg"))
    plain = user.patch(0.55, 0.8)
    user.choose(user.advanced().method, "Semantic")
    user.wait(lambda: "semantic" in user.shoot.opinions)
    user.settle()
    assert len(user.window.plot.clusters.data) > 100 and user.editing.edit.gamma == 1
    user.click(user.window.advanced.gamma, QPoint(6, user.window.advanced.gamma.height() // 2))
    assert user.editing.edit.gamma == user.shoot.opinions["semantic"].gamma
    user.press("M")
    assert "person" in user.picture.legend
    assert np.abs(user.patch(0.55, 0.8).astype(int) - plain).max() > 20

    user.window.menus.actions["own_mask"].trigger()
    user.give_path(write_image(tmp_path / "mask.png", np.ones((8, 8), np.uint8)))
    user.wait(lambda: list(user.picture.legend) == ["sky"])


def test_a_monitor_profile_changes_the_screen_and_bad_weights_are_reported(start, tmp_path):
    user = start(write_image(tmp_path / "a.png", np.full_like(photo(), (200, 40, 40))))
    user.window.menus.actions["profile"].trigger()
    user.give_path(RESOURCES / "profiles/display-p3.icc")
    user.wait(lambda: user.patch(0.3)[0, 0].tolist() == pytest.approx([184, 55, 48], abs=2))

    (tmp_path / "w.safetensors").write_bytes(b"junk")
    user.window.menus.actions["weights"].trigger()
    user.give_path(tmp_path / "w.safetensors")
    user.wait(lambda: "not a wbapp weights file" in user.window.banner.label.text())
    user.wait(
        lambda: user.shoot.current.analysis and user.shoot.current.analysis.estimate.uncertainty
    )
    user.window.menus.actions["about"].trigger()
    assert "Device: CPU" in user.dialog().text()
    user.dialog().accept()


def test_it_fits_a_small_screen_and_every_control_has_a_name_and_a_key(start, raw):
    window = start(raw).window
    assert window.minimumSizeHint().width() <= 1366 and window.minimumSizeHint().height() <= 700
    for kind in (QAbstractSlider, QAbstractSpinBox, QComboBox):
        for widget in filter(lambda each: each.isVisible(), window.controls.findChildren(kind)):
            assert widget.accessibleName() and widget.toolTip()
            assert widget.focusPolicy() & Qt.FocusPolicy.TabFocus
    keys = [
        key.toString() for action in window.menus.actions.values() for key in action.shortcuts()
    ]
    assert len(keys) == len(set(keys))


def test_exposure_and_the_raw_switches_are_shown_as_they_are_exported(start, raw, wbapp, tmp_path):
    user = start(raw)
    controls, before, after = user.window.controls, user.patch(0.4).mean(), user.patch(0.6).mean()
    user.type_into(controls.exposure.number, -1)
    user.click(user.unfolded("tone").switches["sharpen"], QPoint(6, 8))
    user.settle()
    assert user.patch(0.4).mean() == before and user.patch(0.6).mean() < after - 25
    shown = user.patch(0.6).mean()
    user.window.close()
    wbapp("correct", raw, "--edits", "--out", tmp_path / "saved")
    wbapp("correct", raw, "--exposure", -1, "--no-sharpen", "--out", tmp_path / "given")
    saved, given = (read_image(tmp_path / name / "chart.jpg") for name in ("saved", "given"))
    assert np.array_equal(saved, given) and middle(saved).mean() == pytest.approx(shown, abs=1.5)
