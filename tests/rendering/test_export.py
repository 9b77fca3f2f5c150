import json
import shutil
import subprocess

import imagecodecs
import numpy as np
import pytest
from PIL import Image

from tests.files import DAYLIGHT, SAMPLES, needs_samples, photo, read_image, write_dng, write_image
from wbapp.colour.lights import NEUTRAL
from wbapp.colour.profiles import named_space
from wbapp.decoding.read import open_source
from wbapp.metadata.stamps import Stamp, is_as_written, read_stamp
from wbapp.rendering.edit import Edit
from wbapp.rendering.export import export
from wbapp.rendering.options import SUFFIXES, ExportOptions, Target
from wbapp.rendering.render import render

needs_exiftool = pytest.mark.skipif(
    not shutil.which("exiftool"), reason="exiftool is not installed"
)


FORMATS = "jpeg", "tiff", "png"


def exported(source, folder, light=NEUTRAL, **options):
    chosen = ExportOptions(**options)
    target = Target(folder / f"out{SUFFIXES[chosen.format]}", Stamp("0123456789abcdef"))
    opened = open_source(source)
    export(source, opened, Edit(opened.sample.before.like(light)), target, chosen)
    return target.path


def tags(path):
    return json.loads(subprocess.check_output(["exiftool", "-j", "-m", "-G", "-n", path]))[0]


@pytest.fixture
def tagged(tmp_path):
    path = write_image(tmp_path / "tagged.jpg")
    settings = [
        "-Orientation#=6",
        "-Model=Box",
        "-ISO=400",
        "-EXIF:Copyright=Mine",
        "-XMP:Title=<Été & co>",
        "-XMP:Subject=one",
        "-XMP:Subject=two",
        "-XMP:CreatorCity=Town",
        "-IPTC:Keywords=three",
        "-XMP-crs:ColorTemperature=3000",
        "-XMP-tiff:Orientation#=6",
        "-EXIF:GPSLatitude=12.5",
        "-XMP-exif:GPSLatitude=12.5",
        "-XMP-iptcExt:LocationShown={GPSLatitude=12.5,City=Town}",
        f"-ThumbnailImage<={write_image(tmp_path / 'small.jpg', photo(size=(32, 24)))}",
    ]
    subprocess.run(["exiftool", "-q", "-overwrite_original", *settings, path], check=True)
    return path


@pytest.mark.parametrize("format", ["tiff", "png"])
def test_an_export_is_the_preview_in_sixteen_bits(tmp_path, format):
    source = write_dng(tmp_path / "a.dng", orientation=6)
    pixels = read_image(exported(source, tmp_path, DAYLIGHT, format=format))
    preview = render(open_source(source).photo(), Edit(DAYLIGHT), named_space("srgb"), finish=True)
    assert (pixels.dtype, pixels.shape) == (np.uint16, (384, 256, 3))
    assert np.abs(pixels / 257 - preview).max() < 0.6


@needs_exiftool
@pytest.mark.parametrize("format", FORMATS)
def test_metadata_is_carried_over_without_what_no_longer_holds(tagged, tmp_path, format):
    found = tags(path := exported(tagged, tmp_path, (1.1, 1, 0.9), format=format))
    wanted = {
        "File:FileType": format.upper(), "EXIF:Model": "Box", "EXIF:ISO": 400,
        "EXIF:Copyright": "Mine", "XMP:Title": "<Été & co>", "XMP:Subject": ["one", "two"],
        "XMP:CreatorCity": "Town", "IPTC:Keywords": "three", "EXIF:GPSLatitude": 12.5,
        "ICC_Profile:ProfileDescription": "sRGB",
    }  # fmt: skip
    assert {key: found.get(key) for key in wanted} == wanted
    assert not [
        key for key in found if key.endswith(("Orientation", "Temperature", "ThumbnailImage"))
    ]
    assert read_image(path).shape == (384, 256, 3)
    assert read_stamp(path).stamp == "0123456789abcdef"
    assert is_as_written(path)


@needs_exiftool
@pytest.mark.parametrize("format", FORMATS)
def test_the_position_can_be_left_out(tagged, tmp_path, format):
    found = tags(exported(tagged, tmp_path, format=format, gps=False))
    assert found["EXIF:Model"] == "Box"
    assert not [key for key in found if "GPS" in key]


@needs_exiftool
@pytest.mark.parametrize("format", FORMATS)
def test_an_export_of_a_dng_is_not_taken_for_a_dng(tmp_path, format):
    source = write_dng(tmp_path / "a.dng", taken="2020:01:02 03:04:05")
    found = tags(exported(source, tmp_path, format=format))
    assert (found["File:FileType"], found["EXIF:DateTimeOriginal"]) == (
        format.upper(),
        "2020:01:02 03:04:05",
    )


@needs_samples
@needs_exiftool
def test_an_export_does_not_point_to_the_gain_map_it_lost(tmp_path):
    found = tags(exported(SAMPLES / "rendered/ultrahdr_gainmap.jpg", tmp_path, format="tiff"))
    assert not [
        key for key, value in found.items() if "GainMap" in f"{key}{value}" and "File" not in key
    ]


def test_a_wide_gamut_source_keeps_its_gamut(tmp_path):
    wide = named_space("display-p3")
    source = write_image(
        tmp_path / "a.png", np.full((16, 16, 3), (10, 200, 20), np.uint8), icc_profile=wide.icc
    )
    result = open_source(exported(source, tmp_path, (1.05, 1, 0.95))).photo()
    assert result.colour == wide
    assert (wide.to_srgb @ wide.decode(result.pixels[0, 0] / 255)).min() < -0.05


def test_transparency_survives_or_is_laid_on_white(tmp_path):
    alpha = np.zeros((256, 384), np.uint8)
    alpha[:, 192:] = 200
    source = write_image(tmp_path / "a.png", np.dstack([photo(), alpha]))
    for format in ("png", "tiff"):
        assert np.array_equal(
            imagecodecs.imread(exported(source, tmp_path, format=format))[..., 3] >> 8, alpha
        )
    assert read_image(exported(source, tmp_path))[:, :180].min() == 255


def test_size_quality_and_space(tmp_path):
    source = write_image(tmp_path / "a.png")
    best = exported(source, tmp_path / "1", longest_side=96, space="adobe-rgb")
    worst = exported(source, tmp_path / "2", longest_side=96, space="adobe-rgb", quality=20)
    with Image.open(best) as image:
        assert (image.size, image.info["icc_profile"]) == ((96, 64), named_space("adobe-rgb").icc)
    assert worst.stat().st_size < best.stat().st_size / 2
