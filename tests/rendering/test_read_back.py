"""Exports are read by other programs than those that wrote them."""

import io
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import wbapp as api
from tests.decoding.test_recent_files import write_pages
from tests.editors.programs import develop, needs
from tests.editors.test_merging import xmp
from tests.files import (
    COMMAND,
    DAYLIGHT,
    SAMPLES,
    chart,
    exiftool,
    lab,
    needs_samples,
    photo,
    set_exif,
    write_dng,
    write_image,
)
from tests.rendering.test_export import exported, tags
from tests.wedding import clock
from wbapp.colour.spaces import linear_to_srgb, srgb_to_linear
from wbapp.decoding.read import open_source
from wbapp.metadata.stamps import is_as_written

pytestmark = needs("exiftool")
NAMESPACES = (
    'xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:mm="http://ns.adobe.com/xap/1.0/mm/" '
    'xmlns:event="http://ns.adobe.com/xap/1.0/sType/ResourceEvent#" '
    'xmlns:ref="http://ns.adobe.com/xap/1.0/sType/ResourceRef#" xmlns:other="urn:other/" '
    'xmlns:dc="http://purl.org/dc/elements/1.1/" '
)


def patches(pixels):
    height, width = pixels.shape[:2]
    return lab(pixels[height // 12 :: height // 6, width // 12 :: width // 6][:6, :6])


@pytest.mark.parametrize("format", ["jpeg", "tiff", "png"])
@needs("rawtherapee-cli", "darktable-cli")
def test_a_wide_export_has_its_colours_in_another_program(tmp_path, format):
    pixels = (linear_to_srgb(chart()) * 255).round().astype(np.uint8)
    out = exported(
        write_image(tmp_path / "a.png", pixels), tmp_path, format=format, space="prophoto"
    )
    shown = develop("darktable" if format == "png" else "rawtherapee", out, sidecar=False)
    assert np.abs(patches(shown) - patches(pixels)).mean() < 1
    report = subprocess.check_output(["exiftool", "-validate", "-warning", "-a", out], text=True)
    assert "ICC" not in report and is_as_written(out)
    if format == "png":
        assert b"iCCP\0" not in out.read_bytes()[:2000]


@needs("rawtherapee-cli")
def test_a_jpegs_linear_dng_does_not_get_its_cameras_colours(tmp_path):
    shown = []
    for model in ("Canon EOS 6D", "Unheard of"):
        source = write_image(tmp_path / f"{model}/a.jpg", (chart() * 255).astype(np.uint8))
        set_exif(source, {"Exif.Image.Make": model.split()[0], "Exif.Image.Model": model})
        shown.append(
            develop("rawtherapee", exported(source, source.parent, format="dng"), sidecar=False)
        )
    assert np.array_equal(*shown)


def test_a_linear_dng_keeps_its_brightness_and_names_its_maker(wbapp, tmp_path):
    source = write_dng(tmp_path / "a.dng", chart() / 4, extra=[(50730, "2i", 1, (2, 1))])
    with tifffile.TiffFile(source, mode="r+b") as tiff:
        tiff.pages.first.tags["UniqueCameraModel"].overwrite("")
    options = {"method": "as-shot"}
    wbapp(
        "correct",
        source,
        "--method",
        "as-shot",
        "--exposure",
        0.5,
        "--format",
        "dng",
        "--out",
        tmp_path / "out",
    )
    copy = tmp_path / "out/a.dng"
    wanted = api.correct(source, exposure=0.5, **options)
    assert api.correct(copy, **options).mean() == pytest.approx(wanted.mean(), abs=1)
    assert tags(copy)["EXIF:UniqueCameraModel"] == "Tests Test"


def test_an_hdr_merges_linear_dng_keeps_what_is_above_white(tmp_path):
    merge = write_pages(tmp_path / "a.dng", ((chart() * 8).astype(np.float32), [], {}))
    copy = open_source(exported(merge, tmp_path, DAYLIGHT, format="dng")).photo()
    assert np.abs(copy.linear() * 2**copy.colour.stops - chart() * 8).max() < 0.01


def hdr_of(path):
    return imagecodecs.ultrahdr_decode(path.read_bytes())[..., :3].astype(np.float32)


@pytest.mark.parametrize(
    ("light", "orientation", "side"), [((1, 1, 1), 1, None), ((1.2, 1, 0.8), 6, 192)]
)
def test_an_hdr_jpeg_keeps_its_gain_map(wbapp, tmp_path, light, orientation, side):
    bright = np.ones((256, 384, 4), np.float16)
    bright[..., :3] = srgb_to_linear(photo() / 255) * 0.5 + 0.05
    bright[:, :128, :3] *= 6
    (source := tmp_path / "a.jpg").write_bytes(imagecodecs.ultrahdr_encode(bright))
    exiftool(f"-Orientation#={orientation}", source)
    options = "--light", ",".join(map(str, light)), *(("--size", side) if side else ())
    assert "gain map" not in wbapp("correct", source, *options, "--out", tmp_path / "out").out
    out = tmp_path / "out/a.jpg"

    def boosts(path, turns):
        base = srgb_to_linear(np.asarray(Image.open(path)) / 255)
        ratio = np.rot90(hdr_of(path)[..., 1] / (base[..., 1] + 0.01), turns)
        return [np.median(part) for part in np.array_split(ratio, 3, axis=1)]

    before = boosts(source, 0)
    assert before[0] > 1.5 * before[2]
    assert boosts(out, int(orientation == 6)) == pytest.approx(before, rel=0.1)
    assert is_as_written(out)
    second = subprocess.check_output(["exiftool", "-b", "-MPImage2", out])
    assert out.read_bytes().endswith(second) and Image.open(io.BytesIO(second)).size
    assert (
        "gain map is dropped" in wbapp("correct", source, "--format", "png", "--out", tmp_path).out
    )


@needs_samples
def test_a_real_gain_map_is_kept_and_announced(tmp_path):
    source = SAMPLES / "rendered/ultrahdr_gainmap.jpg"
    out = exported(source, tmp_path, (1.1, 1, 0.9))
    found = tags(out)
    assert found["XMP:DirectoryItemLength"] == found["MPF:MPImageLength"]
    maps = (subprocess.check_output(["exiftool", "-b", "-MPImage2", x]) for x in (source, out))
    assert np.array_equal(*(Image.open(io.BytesIO(each)) for each in maps))


def test_no_local_path_leaves(tmp_path):
    body = (
        '<mm:History><rdf:Seq><rdf:li event:parameters="to Secret/x.psd"/></rdf:Seq></mm:History>'
        '<mm:DerivedFrom ref:filePath="Secret/a.psd" ref:documentID="kept"/>'
        "<other:Project>/Users/Secret/b.prproj</other:Project>"
        "<dc:description><rdf:Alt><rdf:li>Go to C:\\Kept</rdf:li></rdf:Alt></dc:description>"
    )
    attributes = 'other:From="D:\\Secret\\c.tif" other:Site="https://example.org/home/kept"'
    packet = xmp(NAMESPACES + attributes, body)
    source = write_image(tmp_path / "a.jpg", xmp=packet)
    (tmp_path / "a.jpg.xmp").write_bytes(packet)
    content = exported(source, tmp_path).read_bytes()
    assert b"Secret" not in content and content.lower().count(b"kept") == 3


@pytest.mark.parametrize("format", ["jpeg", "dng"])
def test_copyright_alone_can_be_kept(wbapp, tmp_path, format):
    rights = "-EXIF:Copyright=Mine", "-EXIF:Artist=Me", "-XMP:Rights=Mine", "-XMP:UsageTerms=Ask"
    others = "-Model=Secret", "-XMP:Title=Secret", "-IPTC:Keywords=Secret", "-GPSLatitude=12"
    exiftool(*rights, *others, "-SerialNumber=Secret", source := write_image(tmp_path / "a.jpg"))
    options = "--copyright-only", "--format", format, "--method", "as-shot"
    wbapp("correct", source, *options, "--out", tmp_path / "out")
    (out,) = (tmp_path / "out").iterdir()
    found = tags(out)
    kept = [found[key] for key in ("EXIF:Copyright", "EXIF:Artist", "XMP:Rights", "XMP:UsageTerms")]
    assert kept == ["Mine", "Me", "Mine", "Ask"]
    assert b"Secret" not in out.read_bytes() and "GPS" not in str(found.keys())


def test_a_sidecars_time_and_place_count(wbapp, tmp_path):
    for name, seconds in (("a", -6 * 3600), ("b", 20)):
        write_dng(tmp_path / f"{name}.dng", taken=clock(seconds))
    with api.open(tmp_path) as shoot:
        assert len(shoot.scenes) == 2
        place = 'exif:GPSLatitude="10,30.0S" exif:GPSLongitude="20,15,36E"'
        stated = f'{NAMESPACES} exif:DateTimeOriginal="{clock(0)}.000" {place}'
        (tmp_path / "a.dng.xmp").write_bytes(xmp(stated))
        shoot.refresh()
        assert len(shoot.wait().scenes) == 1
    for folder, options in (("with", []), ("without", ["--no-gps"])):
        wbapp("correct", tmp_path / "a.dng", *options, "--out", tmp_path / folder)
    found = tags(tmp_path / "with/a.jpg")
    assert found["EXIF:DateTimeOriginal"] == clock(0) and found["EXIF:GPSLatitudeRef"] == "S"
    assert (found["EXIF:GPSLatitude"], found["EXIF:GPSLongitude"]) == (10.5, 20.26)
    assert "GPS" not in str(tags(tmp_path / "without/a.jpg").keys())


def test_a_smaller_panorama_states_its_new_size(tmp_path):
    sizes = {
        "FullPanoWidth": 768, "FullPanoHeight": 384, "CroppedAreaImageWidth": 384,
        "CroppedAreaImageHeight": 256, "CroppedAreaLeft": 100, "CroppedAreaTop": 64,
    }  # fmt: skip
    source = write_image(tmp_path / "a.jpg")
    exiftool(*(f"-XMP-GPano:{name}Pixels={value}" for name, value in sizes.items()), source)
    for format in ("jpeg", "png", "tiff"):
        found = tags(exported(source, tmp_path, longest_side=192, format=format))
        assert {name: 2 * found[f"XMP:{name}Pixels"] for name in sizes} == sizes


def test_a_damaged_sidecar_is_named_and_no_library_speaks(tmp_path):
    source = write_dng(tmp_path / "a.dng", extra=[(65000, "I", 9, [0] * 9)])
    with tifffile.TiffFile(source) as tiff:
        entry = tiff.pages.first.tags[65000].offset
    content = bytearray(source.read_bytes())
    content[entry + 8 : entry + 12] = b"\xff\xff\xff\x7f"  # tifffile and exiv2 both remark on it.
    source.write_bytes(content)
    assert open_source(source).facts.size
    (tmp_path / "a.xmp").write_text("<x:xmpmeta")
    (tmp_path / "a.dng.pp3").write_text("[White Balance]\nSetting=Custom\nTemperature=5,1")
    for command in (["correct", "--out", tmp_path / "out"], ["sidecar", "--for", "darktable"]):
        arguments = *COMMAND, *command, source, "--method", "as-shot"
        ran = subprocess.run(arguments, capture_output=True, text=True, check=True)
        for name in ("a.xmp", "a.dng.pp3") if "correct" in command else ():
            assert f"{name} cannot be read" in ran.stdout
        assert all(line.startswith("For darktable") for line in ran.stderr.splitlines())
