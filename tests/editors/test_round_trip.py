"""A photographer works in a real editor and in the app by turns, and loses nothing in either."""

import numpy as np
import pytest

import wbapp as api
from tests.editors.programs import (
    EDITORS,
    develop,
    gains,
    in_darktable,
    in_rawtherapee,
    needs,
    note_its_release,
)
from tests.editors.test_merging import FACTS, history, step, xmp
from tests.files import (
    CAMERA,
    DAYLIGHT,
    chart,
    chroma,
    exiftool,
    fixed_light,
    lab,
    middle,
    set_exif,
    write_dng,
    write_image,
)
from tests.wedding import light_of, shoot_frame, view
from wbapp.colour.lights import angle
from wbapp.colour.spaces import linear_to_srgb
from wbapp.colour.temperature import light_to_mired
from wbapp.editors import editor_named
from wbapp.editors.balance import Balance
from wbapp.editors.beside import files_beside, read_beside
from wbapp.editors.rawtherapee.keyfile import KeyFile
from wbapp.editors.rawtherapee.sidecar import temperature_and_green


def work_in(editor, work):
    """Each photo is given stars and a light. The light may be None."""
    if editor == "darktable":
        lines = [f'photo("{path.name}").rating = {stars}' for path, (stars, _) in work.items()]
        fixed = {path: light for path, (_, light) in work.items() if light}
        lines += [f'set_gains(photo("{path.name}"), "{gains(x)}")' for path, x in fixed.items()]
        in_darktable(next(iter(work)).parent, "\n".join(lines), plain=True)
        return
    for path, (stars, light) in work.items():
        changes = f"[Exposure]\nContrast={stars}\n"  # Its command line keeps no rank.
        if light:
            kelvin, green = temperature_and_green(Balance(path, light, FACTS))
            changes += f"[White Balance]\nSetting=Custom\nTemperature={kelvin}\nGreen={green}\n"
            changes += "StandardObserver=TEN_DEGREES\n"
        in_rawtherapee(path, changes)


def stars_in(editor, paths):
    if editor == "darktable":
        script = "\n".join(f'say(photo("{path.name}").rating)' for path in paths)
        return [int(stars) for (stars,) in in_darktable(paths[0].parent, script)]
    profiles = (KeyFile(path.with_name(f"{path.name}.pp3").read_bytes()) for path in paths)
    return [int(profile.get("Exposure", "Contrast")) for profile in profiles]


def mireds_in(editor, folder):
    """Return what each sidecar holds, whoever wrote it."""
    found = []
    with api.open(folder, edits=False) as shoot:
        for entry in shoot:
            setting = read_beside(entry.path, files_beside([entry.path])[entry.path])
            unmarked = type(held := setting.settings[editor].setting)(held.numbers)
            light = editor_named(editor).choice_in(unmarked, entry.analysis).light
            found.append(light_to_mired(light, CAMERA)[0])
    return np.array(found)


@pytest.mark.parametrize("editor", EDITORS)
def test_every_choice_stays_and_the_rest_follow(wbapp, tmp_path, editor):
    hall = [shoot_frame(tmp_path / f"{i}.dng", view("coffee", i), 3000, 9 * i) for i in range(5)]
    first, second = 1e6 / 3600, 1e6 / 4321
    work_in(editor, {hall[0]: (4, light_of(3600)), hall[1]: (2, None)})
    ran = wbapp("sidecar", tmp_path, "--for", editor)
    assert "4 sidecars written, 1 left as you set them there" in ran.err
    held = mireds_in(editor, tmp_path)
    assert held[0] == pytest.approx(first, abs=0.5) and held[1:] == pytest.approx(first, abs=12)

    # Rating a photo has the editor save the app's balance as if it were its own.
    work_in(editor, {hall[2]: (5, None), hall[4]: (3, light_of(4321))})
    ran = wbapp("sidecar", tmp_path, "--for", editor)
    assert "3 sidecars written, 2 left as you set them there" in ran.err
    now = mireds_in(editor, tmp_path)
    assert now[[0, 4]] == pytest.approx([first, second], abs=0.5)
    assert (second < now[1:4]).all() and (now[1:4] < held[1:4] - 10).all()
    assert stars_in(editor, [*hall[:3], hall[4]]) == [4, 2, 5, 3]
    assert "3 up to date, 2 left" in wbapp("sidecar", tmp_path, "--for", editor).err


@needs("darktable-cli", "exiftool")
def test_darktable_imports_what_it_would_have_without_a_sidecar(wbapp, tmp_path):
    tags = "-XMP:Rating=4", "-XMP:Label=Green", "-XMP:Subject=harbour", "-XMP:Title=Morning"
    exiftool(*tags, write_dng(tmp_path / "a.dng"), write_image(tmp_path / "b.jpg"))
    older = "-IPTC:Keywords=quay", "-EXIF:Copyright=© Zoë", "-EXIF:Rating=3"
    exiftool(*older, write_image(tmp_path / "c.jpg"))
    write_dng(tmp_path / "d.nef")
    (tmp_path / "d.xmp").write_bytes(xmp('xmlns:x2="http://ns.adobe.com/xap/1.0/" x2:Rating="5"'))
    wbapp("correct", tmp_path, "--method", "as-shot", "--out", tmp_path / "out")
    assert wbapp("sidecar", tmp_path, "--for", "darktable", "--method", "as-shot").code == 0
    names = "a.dng", "b.jpg", "c.jpg", "d.nef"
    again = wbapp("correct", tmp_path, "--method", "as-shot", "--out", tmp_path / "out")
    assert "4 up to date" in again.err
    assert in_darktable(tmp_path, "\n".join(f'describe(photo("{name}"))' for name in names)) == [
        *[["4", "true", "harbour", "Morning", ""]] * 2,
        ["3", "false", "quay", "", "© Zoë"],
        ["5", "false", "", "", ""],
    ]


@pytest.mark.parametrize("editor", EDITORS)
def test_a_stop_set_here_is_a_stop_there(wbapp, tmp_path, editor):
    """A frame that is a stop darker has to come out as its twin does."""
    shown = []
    for stops in (0, 1):
        source = write_dng(tmp_path / f"{stops}.dng", chart() / 2**stops)
        wbapp("sidecar", source, "--for", editor, "--method", "as-shot", "--exposure", stops)
        shown.append(lab(middle(develop(editor, source)))[..., 0].mean())
    assert shown[1] == pytest.approx(shown[0], abs=1)


@needs("darktable-cli")
def test_more_exposure_is_brighter_where_darktable_makes_up_for_protected_highlights(
    wbapp, tmp_path
):
    shown = []
    for stops in (0, 0.3):
        source = write_dng(tmp_path / f"{stops}.dng", chart() / 4)
        set_exif(source, {"Exif.Image.Make": "NIKON", "Exif.Nikon3.ActiveDLighting": "7"})
        wbapp("sidecar", source, "--for", "darktable", "--method", "as-shot", "--exposure", stops)
        shown.append(lab(middle(develop("darktable", source)))[..., 0].mean())
        note_its_release()
    assert 2 < shown[1] - shown[0] < 8


@pytest.mark.parametrize(("editor", "stops"), [("rawtherapee", 0.7), ("darktable", -0.7)])
@needs("darktable-cli", "rawtherapee-cli")
def test_a_jpegs_exposure_comes_out_as_shown(wbapp, tmp_path, editor, stops):
    source = write_image(tmp_path / "a.jpg")
    options = "--method", "as-shot", "--exposure", stops
    assert "1 sidecar written" in wbapp("sidecar", source, "--for", editor, *options).err
    wanted = api.correct(source, method="as-shot", exposure=stops)
    assert np.abs(lab(develop(editor, source)) - lab(wanted))[..., 0].mean() < 1.5


@needs("rawtherapee-cli")
def test_rawtherapees_equaliser_is_read_as_rawtherapee_applies_it(tmp_path):
    balance = "[White Balance]\nSetting=Custom\nTemperature=5120\nGreen=1\nEqual=1.2\n"
    source = write_dng(tmp_path / "a.dng", chart())
    (tmp_path / "a.dng.pp3").write_text(f"[Version]\nVersion=349\n{balance}")
    with api.open(source) as shoot:
        light = shoot[source].applied
    write_dng(source, chart(), light)
    assert angle(light, DAYLIGHT) > 3 and chroma(middle(develop("rawtherapee", source))) < 1.5


@pytest.mark.parametrize("editor", EDITORS)
def test_a_balance_set_there_for_a_jpeg_is_shown_here_and_stays(wbapp, tmp_path, editor):
    def write(cast):
        pixels = linear_to_srgb(chart() * cast) * 255
        return write_image(tmp_path / "a.jpg", pixels.round().astype(np.uint8))

    if editor == "darktable":
        settings = history(1, step(0, "temperature", gains((1.1, 1, 0.85))))
        versioned = b'darktable:modversion="3" darktable:num'
        (tmp_path / "a.jpg.xmp").write_bytes(settings.replace(b"darktable:num", versioned))
    else:
        balance = "[White Balance]\nSetting=Custom\nTemperature=5600\nGreen=1.05\n"
        (tmp_path / "a.jpg.pp3").write_text(f"[Version]\nVersion=349\n{balance}")
    source = write(cast := fixed_light(write(1)))
    assert "1 left as you set them" in wbapp("sidecar", source, "--for", editor).err
    assert angle(cast, (1, 1, 1)) > 8 and chroma(middle(develop(editor, source))) < 1.5
