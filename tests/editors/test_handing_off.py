"""A whole mixed folder goes to each editor, with its flags."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tifffile

from tests.editors.test_merging import BALANCE, find, history, step, xmp
from tests.files import (
    OTHER_MATRIX,
    TUNGSTEN,
    XYZ_TO_CAMERA,
    digests,
    photo,
    rationals,
    scene,
    write_dng,
    write_image,
)
from wbapp.colour.casts import Cast
from wbapp.colour.lights import angle
from wbapp.colour.temperature import mired_to_xyz
from wbapp.decoding.read import open_source
from wbapp.editors.balance import NoSidecarError
from wbapp.editors.darktable import sidecar as darktable
from wbapp.editors.grade import KNOTS, Grade
from wbapp.editors.lightroom import sidecar as lightroom
from wbapp.editors.rawtherapee import sidecar as rawtherapee
from wbapp.editors.rawtherapee.keyfile import KeyFile

FLAGGED = replace(BALANCE, flagged=True)
GRADED = replace(
    BALANCE, light=Cast((1.2, 1, 1)), grade=Grade(np.eye(3), np.array([KNOTS**1.1] * 3), 1)
)
LABEL, KEYWORDS = "//@*[name()='xmp:Label']", "//*[local-name()='subject']//rdf:li/text()"
OWN_LABEL = 'xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Label="Red"'


@pytest.fixture
def mixed(tmp_path):
    folder = write_dng(tmp_path / "in/a.nef", light=TUNGSTEN).parent
    write_image(folder / "a.jpg")
    write_dng(folder / "b.dng", scene("coffee"), TUNGSTEN)
    write_image(folder / "c.jpg", (photo("motorcycle") * (1, 0.8, 0.55)).astype(np.uint8))
    write_image(folder / "d.jpg", photo()[..., :1].repeat(3, 2))
    return folder


def test_lightroom_takes_a_whole_mixed_folder(wbapp, mixed):
    before, command = digests(mixed), ("sidecar", mixed, "-r", "--for", "lightroom")
    ran = wbapp(*command)
    assert ran.code == 0
    assert ran.err.startswith(
        "For Lightroom: 1 sidecar written, 1 balanced DNG, 1 16-bit TIFF, "
        "1 left to the RAW beside them, 1 right as they are."
    )
    assert ran.err.index("Save Metadata") < ran.err.index("Read Metadata")
    new = set(digests(mixed)) - set(before)
    assert new == {".wbapp-edits.jsonl", "a.xmp", "balanced/b.dng", "balanced/c.tif"}
    copy, original = (open_source(mixed / name).sample for name in ("balanced/b.dng", "b.dng"))
    assert (
        angle(copy.as_shot, wbapp("estimate", mixed / "b.dng", "--json").objects[0]["applied"])
        < 0.01
    )
    assert np.array_equal(copy.linear, original.linear)

    assert "3 up to date" in wbapp(*command).err
    wbapp(*command, "--warmth", 20, "--copies", mixed / "balanced")
    assert set(digests(mixed / "balanced")) == {"b.dng", "c.tif"}
    wbapp(*command, "--copies", mixed)
    assert digests(mixed).items() >= before.items()


def test_without_copies_those_photos_fail_and_are_offered_a_tiff(wbapp, mixed):
    ran = wbapp("sidecar", mixed, "--for", "lightroom", "--no-copies")
    assert (ran.code, ran.err.count("export a 16-bit TIFF")) == (1, 2)
    assert not (mixed / "balanced").exists()


def test_the_flag_is_a_keyword_and_if_it_can_a_label_and_goes_once_it_is_settled():
    for editor, ours in ((lightroom, LABEL), (darktable, "//darktable:colorlabels//rdf:li/text()")):
        flagged = editor.merge(None, FLAGGED)
        assert find(flagged, ours) in (["Yellow"], ["1"])
        assert find(flagged, KEYWORDS) == ["wbapp: worth a look"]
        assert editor.merge(flagged, FLAGGED) == flagged
        assert not find(editor.merge(flagged, BALANCE), f"{ours} | {KEYWORDS}")

        labelled = editor.merge(xmp(OWN_LABEL), FLAGGED)
        assert (find(labelled, LABEL), find(labelled, KEYWORDS)) == (
            ["Red"],
            ["wbapp: worth a look"],
        )
        settled = editor.merge(labelled, BALANCE)
        assert (find(settled, LABEL), find(settled, KEYWORDS)) == (["Red"], [])


def test_rawtherapees_label_is_never_the_users():
    def label(existing, balance):
        return KeyFile(rawtherapee.merge(existing, balance)).get("General", "ColorLabel")

    assert label(None, FLAGGED) == "2"
    assert label(rawtherapee.merge(None, FLAGGED), BALANCE) == "0"
    assert label(b"[General]\nColorLabel=4\n", FLAGGED) == "4"
    assert label(b"[General]\nColorLabel=2\n", BALANCE) == "2"


def test_a_grade_replaces_our_own_and_never_the_users():
    users = {
        rawtherapee: b"[RGB Curves]\nEnabled=true\nrCurve=1;0;0;0.5;0.6;1;1;\n",
        darktable: history(1, step(0, "rgbcurve", "00" * 516)),
    }
    other = replace(GRADED, grade=replace(GRADED.grade, curves=GRADED.grade.curves**1.2))
    for editor, own in users.items():
        with pytest.raises(NoSidecarError, match="your own"):
            editor.merge(own, GRADED)
        first = editor.merge(None, GRADED)
        assert editor.merge(first, GRADED) == first != editor.merge(first, other)
        with pytest.raises(NoSidecarError, match="cannot follow"):
            editor.merge(None, replace(GRADED, grade=replace(GRADED.grade, error=4)))


def test_a_new_lightroom_sidecar_names_a_process_and_an_old_one_keeps_its_own():
    assert find(lightroom.merge(None, BALANCE), "//@crs:ProcessVersion") == ["11.0"]
    assert not find(lightroom.merge(xmp('crs:Exposure="1"'), BALANCE), "//@crs:ProcessVersion")


@pytest.mark.parametrize("kelvin", [2500, 2856, 4000, 7500])
@pytest.mark.parametrize("kept_in", ["the file", "a profile"])
def test_lightrooms_kelvin_blends_two_matrices(wbapp, tmp_path, monkeypatch, kelvin, kept_in):
    tags = [(50722, "2i", 9, rationals(OTHER_MATRIX.flat)), (50779, "H", 1, 17)]
    source = write_dng(tmp_path / "a.nef", extra=tags if kept_in == "the file" else ())
    if kept_in == "a profile":
        tags += [(50721, "2i", 9, rationals(XYZ_TO_CAMERA.flat)), (50778, "H", 1, 21)]
        profile = tmp_path / "Tests Test Adobe Standard.dcp"
        tifffile.imwrite(profile, np.zeros((1, 1), np.uint8), extratags=tags)
        profile.write_bytes(b"IIRC" + profile.read_bytes()[4:])
        monkeypatch.setenv("WBAPP_CAMERA_PROFILES", str(tmp_path))
    share = np.interp(1 / kelvin, (1 / 6504, 1 / 2856), (0, 1))
    light = (XYZ_TO_CAMERA * (1 - share) + OTHER_MATRIX * share) @ mired_to_xyz(1e6 / kelvin, 7)
    wbapp("sidecar", source, "--for", "lightroom", "--light", ",".join(map(str, light)))
    written = (tmp_path / "a.xmp").read_bytes()
    assert int(*find(written, "//@crs:Temperature")) == pytest.approx(kelvin, rel=0.003)
    assert find(written, "//@crs:Tint") == ["+7"]


@pytest.mark.parametrize(
    ("settings", "profiles"),
    [
        ("config/RawTherapee", "programs/RawTherapee/5.11/profiles"),
        (
            "config/RawTherapee/config",
            "Applications/RawTherapee.app/Contents/Resources/share/profiles",
        ),
        (
            ".var/app/com.rawtherapee.RawTherapee/config/RawTherapee",
            ".local/share/flatpak/app/com.rawtherapee.RawTherapee/current/active/files/share/"
            "rawtherapee/profiles",
        ),
    ],
    ids=["Windows", "macOS", "Flatpak"],
)
def test_rawtherapees_default_profile_is_found(own_home, monkeypatch, settings, profiles):
    monkeypatch.setattr(Path, "home", lambda: own_home)
    monkeypatch.setenv("PROGRAMFILES", str(own_home / "programs"))
    files = {
        f"{settings}/options": "[Profiles]\nRawDefault=${G}\\\\Pop\\\\Pop 9\n",
        f"{profiles}/Pop/Pop 9.pp3": "[Exposure]\nContrast=33\n",
    }
    for name, text in files.items():
        (own_home / name).parent.mkdir(parents=True)
        (own_home / name).write_text(text)
    assert KeyFile(rawtherapee.merge(None, BALANCE)).get("Exposure", "Contrast") == "33"
