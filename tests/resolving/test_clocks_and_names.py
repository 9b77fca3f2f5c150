"""Photos of one moment belong together, however their cameras name and date them."""

import pytest

import wbapp as api
from tests.files import set_exif, write_image
from tests.wedding import clock, shoot_frame, view


def write_cameras(folder, clocks):
    """Each is a camera's name, the hours by which its clock is ahead, and the zone it states."""
    for step, (camera, hours, zone) in enumerate(clocks):
        exif = {"Exif.Photo.OffsetTimeOriginal": zone} if zone else None
        seconds = 3600 * hours + 10 * step
        shoot_frame(folder / f"{step}.dng", view("coffee", step), 4000, seconds, camera, exif=exif)
    return folder


@pytest.mark.parametrize(
    ("second", "scenes"),
    [
        (("Two", -5.5, "-03:30"), 1),
        (("Two", 0, None), 1),
        (("Two", 0, "   :  "), 1),
        (("Two", 0, "-03:30"), 2),
    ],
    ids=["another zone", "no zone", "blanks", "the same clock time in another zone"],
)
def test_scenes_go_by_the_zones_that_cameras_state(wbapp, tmp_path, second, scenes):
    write_cameras(tmp_path, [("One", 0, "+02:00"), second, ("One", 0, "+02:00")])
    assert len({each["scene"] for each in wbapp("estimate", tmp_path, "--json").objects}) == scenes


@pytest.mark.parametrize(
    ("of_raw", "ending"),
    [(".RAW-02.ORIGINAL", "RAW-01.COVER"), ("", "MP"), (".NIGHT.RAW-02", "NIGHT.RAW-01.MP")],
)
def test_a_pixel_phones_raw_and_jpeg_are_one_photo(tmp_path, of_raw, ending):
    raw = shoot_frame(tmp_path / f"PXL_1{of_raw}.dng", view("motorcycle", 0), 5000, 0)
    for name in (f"PXL_1.{ending}.jpg", f"PXL_2.{ending}.jpg"):
        jpeg = write_image(tmp_path / name, api.correct(raw))
        set_exif(jpeg, {"Exif.Photo.DateTimeOriginal": clock(0)})
    with api.open(tmp_path) as shoot:
        assert shoot[raw].jpeg.path.name == f"PXL_1.{ending}.jpg"
