"""An export replaces nothing but the app's own, and says what it did about a taken name."""

import shutil
import subprocess

import pytest

from tests.files import COMMAND, digests, photo, rate, read_image, write_dng, write_image

QUICK = "--method", "grey-world"


def test_overwrite_spares_the_cameras_jpeg_in_another_folder(wbapp, tmp_path):
    write_dng(tmp_path / "raws/A.dng")
    original = write_image(tmp_path / "jpegs/A.jpg").read_bytes()
    for said in ("Added -wb to 1 name", "Replaced 1 earlier export"):
        ran = wbapp(
            "correct", tmp_path / "raws", "--out", tmp_path / "jpegs", "--overwrite", *QUICK
        )
        assert said in ran.err
    assert (tmp_path / "jpegs/A.jpg").read_bytes() == original
    assert set(digests(tmp_path / "jpegs")) == {"A.jpg", "A-wb.jpg"}


@pytest.mark.parametrize(
    ("format", "name"), [("jpeg", "a.jpg"), ("png", "a.png"), ("tiff", "a.tif")]
)
def test_an_export_that_the_user_has_worked_on_is_theirs(wbapp, tmp_path, format, name):
    out = tmp_path / "out"
    command = "correct", write_dng(tmp_path / "a.dng"), "--out", out, "--format", format, *QUICK
    wbapp(*command)
    assert "Replaced 1" in wbapp(*command, "--overwrite", "--warmth", 10).err
    rate(out / name)
    theirs = digests(out)
    wbapp(*command, "--overwrite", "--warmth", 20)
    assert digests(out).items() > theirs.items()


def test_overwrite_spares_the_export_of_a_namesake(wbapp, tmp_path):
    first, second = (
        write_image(tmp_path / "1/a.jpg"),
        write_image(tmp_path / "2/a.jpg", photo("coffee")),
    )
    wbapp("correct", first, second, "--out", tmp_path / "out", *QUICK)
    before = digests(tmp_path / "out")
    wbapp("correct", second, "--out", tmp_path / "out", "--overwrite", "--warmth", 30, *QUICK)
    after = digests(tmp_path / "out")
    assert [name for name in after if after[name] != before[name]] == ["a-wb.jpg"]


def test_overwrite_spares_a_table_that_is_not_a_report(wbapp, tmp_path):
    (guests := tmp_path / "guests.csv").write_text("name,table\n")
    command = "estimate", write_image(tmp_path / "a.jpg"), "--overwrite", *QUICK, "--report"
    assert wbapp(*command, guests).code == 1
    assert guests.read_text() == "name,table\n"
    assert [wbapp(*command, tmp_path / "lights.csv").code for _ in range(2)] == [0, 0]


def test_the_command_says_that_an_outdated_export_keeps_its_name(wbapp, tmp_path):
    command = "correct", write_dng(tmp_path / "a.dng"), "--out", tmp_path / "out", *QUICK
    wbapp(*command)
    said = wbapp(*command, "--warmth", 20).err
    assert "Kept 1 earlier export" in said and "--overwrite" in said


def test_a_new_release_alone_exports_nothing_again(wbapp, tmp_path, monkeypatch):
    command = "correct", write_dng(tmp_path / "a.dng"), "--out", tmp_path / "out", *QUICK
    wbapp(*command)
    monkeypatch.setattr("wbapp.workers.cache.__version__", "9")
    monkeypatch.setattr("wbapp.delivery.stamps._release", lambda: "9" * 16)
    monkeypatch.setattr("wbapp.estimators.statistical.blank_clipped", lambda linear: linear**1.1)
    assert "1 up to date" in wbapp(*command).err


@pytest.mark.parametrize("globbed", [False, True])
def test_exports_beside_their_originals_are_passed_over(wbapp, tmp_path, globbed):
    folder = write_dng(tmp_path / "in/a.dng").parent
    write_image(folder / "b.jpg")
    wbapp("correct", folder, "--out", folder, *QUICK)
    paths = sorted(folder.iterdir()) if globbed else [folder]
    ran = wbapp("correct", *paths, "--out", tmp_path / "out", *QUICK)
    assert "Passed over 2 exports" in ran.err
    assert set(digests(tmp_path / "out")) == {"a.jpg", "b.jpg"}
    wbapp("sidecar", *paths, "--for", "darktable", *QUICK)
    assert {path.name for path in folder.glob("*.xmp")} == {"a.dng.xmp", "b.jpg.xmp"}
    assert len(wbapp("estimate", tmp_path / "out", "--json", *QUICK).objects) == 2


def test_two_runs_into_one_folder_both_succeed(tmp_path):
    first = write_image(tmp_path / "in/0.jpg", photo(size=(900, 600)))
    for index in range(1, 12):
        shutil.copy(first, tmp_path / f"in/{index}.jpg")
    command = [*COMMAND, "correct", first.parent, "--out", tmp_path / "out", *QUICK]
    runs = [subprocess.Popen(command) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    assert set(digests(tmp_path / "out")) == set(digests(first.parent))


@pytest.mark.parametrize("letter", ["写", "e\u0301", "📷"])
def test_a_long_name_is_cut_between_characters(wbapp, tmp_path, letter):
    stem = letter * (250 // len(letter.encode()))
    wbapp("correct", write_image(tmp_path / f"{stem}.jpg"), "--out", tmp_path / "out", *QUICK)
    (export,) = (tmp_path / "out").iterdir()
    assert export.stem == letter * (235 // len(letter.encode()))
    assert read_image(export).shape == (256, 384, 3)
