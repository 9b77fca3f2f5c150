"""The window beside an editor that is open on the same photos."""

from tests.shoot.test_scene_commands import write_choice
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.lights import angle


def test_a_balance_set_there_appears_here_leads_and_is_left_by_a_hand_off(start, tmp_path):
    hall = [shoot_frame(tmp_path / f"{i}.nef", view("coffee", i), 3000, 9 * i) for i in range(2)]
    user = start(tmp_path)
    fixed, other = user.shoot.entries
    write_choice(hall[0], light_of(4321), "lightroom")
    theirs = (tmp_path / "0.xmp").read_bytes()
    user.wait(lambda: "As you set it in Lightroom" in fixed.verdict)
    user.wait(lambda: angle(other.applied, light_of(4321)) < 1.5)

    user.press("Ctrl+Shift+E")
    user.click(user.dialog().go)
    user.wait(lambda: "1 sidecar written, 1 left as you set" in user.window.banner.label.text())
    assert (tmp_path / "0.xmp").read_bytes() == theirs


def test_an_export_with_copyright_alone_is_remembered(start, raw):
    user = start(raw)
    user.press("Ctrl+E")
    dialog = user.dialog()
    dialog.copyright_only.setChecked(True)
    assert not dialog.gps.isEnabled() and dialog.destination().options.copyright_only
    assert user.shoot.settings.export_copyright_only
    dialog.reject()
