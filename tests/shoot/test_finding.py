import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.files import write_image
from wbapp.shoot.finding import find_photos


def names_found(folder):
    search = find_photos([folder], recursive=True)
    return [each.path.relative_to(folder).as_posix() for each in search.photos]


def test_a_name_that_is_another_with_a_number_added_sorts_after_it(tmp_path):
    wanted = ["a.jpg", "day/b.jpg", "day2/b.jpg", "day10/b.jpg"]
    for name in (*wanted, "a.jpg.xmp.bak", "a.jpg.xmp.bak2"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert names_found(tmp_path) == wanted


@settings(max_examples=30)
@given(st.sets(st.text("ab012_", min_size=1, max_size=3), min_size=1, max_size=8))
def test_any_names_can_be_put_in_order(tmp_path_factory, names):
    folder = tmp_path_factory.mktemp("names")
    for name in names:
        (folder / name).mkdir()
        (folder / name / "a.jpg").touch()
    assert sorted(names_found(folder)) == sorted(f"{name}/a.jpg" for name in names)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems' paths are shorter")
def test_folders_nested_very_deep_are_opened_and_exported(wbapp, tmp_path):
    folder = tmp_path / "in"
    for _ in range(1100):
        folder.mkdir()
        folder /= "a"
    write_image(folder.with_name("b.jpg"))
    ran = wbapp("correct", tmp_path / "in", "-r", "--out", tmp_path / "out", "--light", "1.2,1,1")
    subprocess.run(["rm", "-r", tmp_path / "in", tmp_path / "out"])  # rmtree would recurse.
    assert (ran.code, ran.err, ran.out.count("/a")) == (0, "", 2 * 1099)
