"""What Windows does differently: wildcards, files that are held open, times, and case."""

import json
import os
import subprocess
import sys
import threading
from contextlib import contextmanager

import pytest

import wbapp as api
from tests.files import COMMAND, TUNGSTEN, digests, fix, fixed_light, photo, write_dng, write_image
from wbapp.decoding.identity import signature
from wbapp.system.atomic import write_whole

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="scripts/test-windows runs these")


@contextmanager
def scanned(path, seconds=0.3):
    """Hold a file open for a moment, sharing it with nobody, as a virus scanner does."""
    import _winapi

    handle = _winapi.CreateFile(str(path), _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    (release := threading.Timer(seconds, _winapi.CloseHandle, [handle])).start()
    yield
    release.join()


def test_wildcards_are_expanded_and_brackets_are_letters(tmp_path):
    for name in ("day [1]/a.jpg", "day [1]/b.JPG", "day [1]/c.png", "day 1/d.jpg"):
        write_image(tmp_path / name)
    command = [*COMMAND, "estimate", "day [1]\\*.jpg", "*.heic", "--json", "--method", "as-shot"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    found = {each["file"]: "light" in each for each in map(json.loads, ran.stdout.splitlines())}
    assert found == {"day [1]\\a.jpg": True, "day [1]\\b.JPG": True, "*.heic": False}


def test_a_file_that_is_being_scanned_is_replaced(tmp_path):
    (path := tmp_path / "a.xmp").write_bytes(b"old")
    with scanned(path):
        write_whole(path, b"new", replace=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"new"]


def test_a_file_that_stays_open_is_kept_and_no_draft_is_left(tmp_path):
    (path := tmp_path / "a.xmp").write_bytes(b"old")
    with path.open("rb"), pytest.raises(PermissionError):
        write_whole(path, b"new", replace=True)
    with pytest.raises(FileExistsError):
        write_whole(path, b"new")
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]


def test_a_journal_that_is_being_scanned_is_read_and_added_to(tmp_path):
    fix(source := write_dng(tmp_path / "a.dng"), TUNGSTEN)
    (journal,) = tmp_path.glob(".wbapp-edits*")
    with scanned(journal), api.open(source) as shoot:
        assert shoot[source].applied == pytest.approx(TUNGSTEN)
        with scanned(journal):
            shoot.set_light(shoot[source], (0.6, 1, 0.6))
    assert list(tmp_path.glob(".wbapp-edits*")) == [journal]
    assert b"0.6" in journal.read_bytes().splitlines()[-1]


def test_a_rewrite_that_keeps_size_and_time_is_noticed(wbapp, tmp_path):
    def light():
        return wbapp("estimate", path, "--json", "--method", "grey-world").objects[0]["light"]

    path, other = write_dng(tmp_path / "a.dng"), write_dng(tmp_path / "b.dng", light=TUNGSTEN)
    before, signed, status = light(), signature(path), path.stat()
    path.write_bytes(other.read_bytes())
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert signature(path)[:2] == signed[:2]
    assert light() != pytest.approx(before, abs=0.05)


def test_a_name_typed_in_another_case_has_the_photos_edits(tmp_path):
    fix(source := write_dng(tmp_path / "IMG_1.DNG"), TUNGSTEN)
    typed = tmp_path / "img_1.dng"
    assert fixed_light(typed) == pytest.approx(TUNGSTEN)
    fix(typed, (0.6, 1, 0.6))
    assert fixed_light(source) == pytest.approx((0.6, 1, 0.6))


@pytest.mark.parametrize("method", ["classifier", "semantic"])
def test_a_raw_and_a_jpeg_are_corrected(wbapp, tmp_path, method):
    write_dng(tmp_path / "été/a.dng", light=TUNGSTEN)
    write_image(tmp_path / "été/写真.jpg", (photo() * (0.6, 0.8, 1)).astype("uint8"))
    before = digests(tmp_path / "été")
    ran = wbapp("correct", tmp_path / "été", "--out", tmp_path / "out", "--method", method)
    assert ran.code == 0
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["a.jpg", "写真.jpg"]
    assert digests(tmp_path / "été") == before
