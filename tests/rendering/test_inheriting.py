"""What an export keeps of its source: the very picture if it can, and all that describes it."""

import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.files import (
    NAMES_THAT_ARE_NO_TEXT,
    SAMPLES,
    needs_samples,
    photo,
    read_image,
    write_dng,
    write_image,
)
from tests.rendering.test_export import exported, needs_exiftool, tags
from wbapp.metadata.jpeg import bare_picture
from wbapp.photos.photo import upright

pytestmark = needs_exiftool
WARM = 1.2, 1, 0.8


def tag(path, *settings):
    subprocess.run(["exiftool", "-q", "-m", "-overwrite_original", *settings, path], check=True)
    return path


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_that_needs_no_change_is_not_compressed_again(tmp_path, progressive):
    source = write_image(tmp_path / "a.jpg", quality=70, progressive=progressive)
    tag(source, "-Orientation#=6", "-GPSLatitude=12", "-Copyright=Mine")
    source.write_bytes(source.read_bytes() + b"a video, with its own position")
    result = exported(source, tmp_path / "same", gps=False)
    assert bare_picture(result.read_bytes()) == bare_picture(source.read_bytes())
    assert np.array_equal(read_image(result), read_image(source))
    assert tags(result)["EXIF:Copyright"] == "Mine" and "EXIF:GPSLatitude" not in tags(result)
    assert b"a video" not in result.read_bytes()
    assert exported(source, tmp_path / "small", quality=20).stat().st_size < result.stat().st_size


def test_a_dropped_gain_map_is_said(wbapp, tmp_path):
    xmp = (
        b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-'
        b'syntax-ns#"><rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" '
        b'hdrgm:Version="1.0"/></rdf:RDF></x:xmpmeta>'
    )
    source = write_image(tmp_path / "a.jpg", xmp=xmp)
    assert "gain map is dropped" in wbapp("correct", source, "--out", tmp_path / "out").out
    assert b"hdr-gain-map" not in (tmp_path / "out/a.jpg").read_bytes()


@pytest.mark.parametrize("sidecar", ["a.dng.xmp", "a.xmp"])
def test_a_sidecars_description_is_exported_and_a_new_rating_exported_again(
    wbapp, tmp_path, sidecar
):
    source, described = write_dng(tmp_path / "a.dng"), tmp_path / sidecar
    tag(described, "-Rating=4", "-Subject=bride", "-Description=Łódź", "-XMP-crs:Exposure2012=1")
    command = "correct", source, "--out", tmp_path / "out", "--method", "as-shot"
    wbapp(*command)
    found = tags(tmp_path / "out/a.jpg")
    wanted = {"Rating": 4, "Subject": "bride", "Description": "Łódź", "Exposure2012": None}
    assert {name: found.get(f"XMP:{name}") for name in wanted} == wanted
    wbapp("sidecar", source, "--for", "darktable")
    assert "up to date" in wbapp(*command).err
    tag(described, "-Rating=5")
    assert "Kept 1 earlier export" in wbapp(*command).err


@pytest.mark.parametrize("name", ["a.tif", "a.jpg"])
def test_more_xmp_than_a_jpeg_segment_holds(tmp_path, name):
    keywords = [f"guest number {index}" for index in range(4000)]
    (listed := tmp_path / "keywords").write_text("".join(f"-XMP:Subject={k}\n" for k in keywords))
    source = tag(
        write_image(tmp_path / name, quality=None if "tif" in name else 90),
        "-@",
        listed,
        "-XMP:Rights=Mine",
    )
    result = exported(source, tmp_path / "out", WARM)
    assert (tags(result)["XMP:Subject"], tags(result)["XMP:Rights"]) == (keywords, "Mine")
    assert read_image(result).shape == (256, 384, 3)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_face_is_turned_with_its_photo(tmp_path, orientation):
    pixels = np.zeros((200, 400, 3), np.uint8)
    pixels[40:80, 60:100] = 255
    area = "{X=0.2,Y=0.3,W=0.1,H=0.2,Unit=normalized}"
    region = (
        f"{{AppliedToDimensions={{W=400,H=200,Unit=pixel}},RegionList=[{{Area={area},Name=A}}]}}"
    )
    source = tag(
        write_image(tmp_path / "a.jpg", pixels),
        f"-Orientation#={orientation}",
        f"-XMP-mwg-rs:RegionInfo={region}",
        "-XMP-MP:RegionRectangle=0.15, 0.2, 0.1, 0.2",
    )
    found, turned = tags(exported(source, tmp_path / "out", WARM)), upright(pixels, orientation)
    rows, columns = np.nonzero(turned[..., 0])
    size = np.array(turned.shape[1::-1])
    corner, extent = np.array([columns.min(), rows.min()]) / size, 40 / size
    assert [found[f"XMP:RegionArea{name}"] for name in "XYWH"] == pytest.approx(
        [*corner + extent / 2, *extent]
    )
    assert [found[f"XMP:RegionAppliedToDimensions{name}"] for name in "WH"] == size.tolist()
    assert list(map(float, found["XMP:RegionRectangle"].split(","))) == pytest.approx(
        [*corner, *extent]
    )


def test_geotagging_keywords_go_with_the_position(tmp_path):
    words = "cake", "geo:lat=52.1", "geo:lon=4.3", "geotagged"
    settings = [f"-{kind}={word}" for kind in ("XMP:Subject", "IPTC:Keywords") for word in words]
    source = tag(write_image(tmp_path / "a.jpg"), *settings, f"-XPKeywords={';'.join(words)}")
    found = tags(exported(source, tmp_path / "out", gps=False))
    assert found["XMP:Subject"] == found["IPTC:Keywords"] == found["EXIF:XPKeywords"] == "cake"
    assert len(tags(exported(source, tmp_path / "kept"))["XMP:Subject"]) == 4


def test_iso_and_lens_are_brought_out_of_a_maker_note(tmp_path):
    entries = struct.pack("<HHI2H", 2, 3, 2, 0, 200) + struct.pack("<HHII", 0x84, 5, 4, 38)
    lens = struct.pack("<8I", 200, 10, 200, 10, 28, 10, 28, 10)
    note = b"Nikon\0\2\x10\0\0II*\0\x08\0\0\0\2\0" + entries + bytes(4) + lens
    exif = Image.Exif()
    exif[0x010F], exif[0x8769] = "NIKON CORPORATION", {0x927C: note}
    found = tags(exported(write_image(tmp_path / "a.jpg", exif=exif), tmp_path / "out"))
    assert (found["EXIF:ISO"], found["EXIF:LensModel"]) == (200, "20mm f/2.8")


@pytest.mark.parametrize("folder", ["Łódź", *NAMES_THAT_ARE_NO_TEXT])
def test_metadata_is_kept_from_a_folder_of_any_name(tmp_path, folder):
    source = tag(write_image(tmp_path / "a.jpg", photo()), "-Copyright=Mine")
    (tmp_path / folder).mkdir()
    moved = source.rename(tmp_path / folder / "a.jpg")
    assert tags(exported(moved, tmp_path / "out"))["EXIF:Copyright"] == "Mine"


@needs_samples
def test_a_crw_keeps_its_long_exposure(tmp_path):
    found = tags(exported(SAMPLES / "raw/canon_d30_tree.crw", tmp_path, longest_side=50))
    assert (found["EXIF:ExposureTime"], found["EXIF:ISO"]) == (5, 100)
