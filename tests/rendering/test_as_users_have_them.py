"""What editors, servers and cameras leave in and around photos, and what exports make of it."""

import io
import os
import struct

import numpy as np
import pytest
from PIL import Image

from tests.editors.programs import needs
from tests.editors.test_merging import xmp
from tests.files import exiftool, photo, read_image, set_exif, write_image
from tests.rendering.test_export import tags
from wbapp.decoding.raw.held_back import stops_held_back
from wbapp.metadata import jpeg
from wbapp.metadata.exif import read_facts, read_metadata
from wbapp.metadata.gain_maps import GainMap
from wbapp.metadata.printing import paths_of

pytestmark = needs("exiftool")
FORMATS = {"jpeg": "a.jpg", "tiff": "a.tif", "png": "a.png"}
LIGHT = "--light", "1.1,1,0.9"
DC = 'xmlns:dc="http://purl.org/dc/elements/1.1/"'


def sidecar_with(source, inside="", attributes=""):
    rdf = 'xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"'
    description = f"<rdf:Description {DC} {attributes}>{inside}</rdf:Description>"
    source.with_name(f"{source.name}.xmp").write_text(
        f"<rdf:RDF {rdf}>{description}</rdf:RDF>", "utf-8"
    )


@pytest.mark.parametrize("format", FORMATS)
def test_what_a_sidecar_corrects_or_deletes_is_so_everywhere(wbapp, tmp_path, format):
    source = write_image(tmp_path / "a.jpg")
    places = "IPTC:Keywords", "XPKeywords", "XMP:Subject", "HierarchicalSubject", "ObjectName"
    places += "IPTC:Caption-Abstract", "EXIF:ImageDescription", "XMP:Description", "XMP:Title"
    exiftool(*(f"-{place}=Anna" for place in places), "-IPTC:City=Málaga", source)
    sidecar_with(
        source,
        '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Łucja</rdf:li></rdf:Alt>'
        "</dc:description><dc:subject><rdf:Bag><rdf:li>new</rdf:li></rdf:Bag></dc:subject>"
        "<dc:title><rdf:Alt/></dc:title>",
    )
    wbapp("correct", source, "--out", tmp_path / "out", "--format", format, *LIGHT)
    found = tags(tmp_path / "out" / FORMATS[format])
    assert not [key for key, value in found.items() if "Anna" in str(value)]
    assert found["IPTC:Caption-Abstract"] == found["EXIF:ImageDescription"] == "Łucja"
    assert (found["IPTC:Keywords"], found["IPTC:City"]) == ("new", "Málaga")


@pytest.mark.parametrize(("own", "stated"), [(1, 6), (6, 1), (6, 6), (3, 8), (1, 2)])
def test_a_turn_in_the_sidecar_is_made_and_outdates_the_export(wbapp, tmp_path, own, stated):
    source, command = write_image(tmp_path / "in/a.jpg"), ("--out", tmp_path / "out", *LIGHT)
    wanted = set_exif(write_image(tmp_path / "b.jpg"), {"Exif.Image.Orientation": stated})
    wbapp("correct", set_exif(source, {"Exif.Image.Orientation": own}), wanted, *command)
    tiff = 'xmlns:tiff="http://ns.adobe.com/tiff/1.0/"'
    sidecar_with(source, attributes=f'{tiff} tiff:Orientation="{stated}"')
    assert ("up to date" in wbapp("correct", source, *command).err) == (own == stated)
    wbapp("correct", source, *command, "--overwrite")
    made, right = (read_image(tmp_path / "out" / name).astype(int) for name in ("a.jpg", "b.jpg"))
    assert np.abs(made - right).mean() < 1


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", FORMATS.values())
def test_the_size_for_print_is_kept(wbapp, tmp_path, name, format):
    Image.fromarray(photo()).save(tmp_path / name, dpi=(300, 300))
    wbapp("correct", tmp_path / name, "--out", tmp_path / "out", "--format", format, *LIGHT)
    with Image.open(tmp_path / "out" / FORMATS[format]) as image:
        assert image.info["dpi"] == pytest.approx((300, 300), abs=0.1)


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("orientation", [1, 6])
def test_a_clipping_path_is_kept_or_else_named(wbapp, tmp_path, format, orientation):
    def resource(number, name, data):
        return b"8BIM" + number.to_bytes(2) + name + len(data).to_bytes(4) + data

    path = resource(2000, b"\x03Box", bytes(52)) + resource(2999, b"\0\0", b"\x03Box" + bytes(6))
    source = write_image(tmp_path / "a.jpg")
    block = jpeg.segment(0xED, b"Photoshop 3.0\0" + resource(1036, b"\0\0", b"thumb!") + path)
    source.write_bytes(jpeg.with_segments(source.read_bytes(), block))
    exiftool("-IPTC:City=Town", f"-Orientation#={orientation}", source)
    ran = wbapp("correct", source, "--out", tmp_path / "out", "--format", format, *LIGHT)
    content, is_kept = (tmp_path / "out" / FORMATS[format]).read_bytes(), format != "png"
    is_kept &= orientation == 1
    assert paths_of(content, read_metadata(content)) == path * is_kept and b"thumb!" not in content
    assert ("paths from Photoshop" in ran.out) != is_kept


def test_bins_snapshots_and_previews_are_no_photos(wbapp, tmp_path):
    folders = "#recycle", "#snapshot/GMT-2024", "@Recycle", "My Previews.lrdata/0", "recycled art"
    for folder in folders:
        write_image(tmp_path / folder / "a.jpg")
    (found,) = wbapp("estimate", tmp_path, "-r", "--json", "--method", "as-shot").objects
    assert "recycled art" in found["file"]


def test_an_export_with_no_capture_time_keeps_its_files_date(wbapp, tmp_path):
    os.utime(source := write_image(tmp_path / "a.jpg"), (10**9, 10**9))
    wbapp("correct", source, "--out", tmp_path / "out", *LIGHT)
    assert (tmp_path / "out/a.jpg").stat().st_mtime == 10**9


@pytest.mark.parametrize("option", ["--no-gps", "--copyright-only"])
def test_no_place_is_left_in_a_gain_map_a_panorama_or_a_specimens_record(wbapp, tmp_path, option):
    gains = 'xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" '
    place = 'xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="52,123.456N"'
    Image.new("L", (48, 32), 99).save(second := io.BytesIO(), "JPEG", xmp=xmp(gains + place))
    source = write_image(tmp_path / "a.jpg", xmp=xmp(gains))
    exiftool(
        "-XMP-dwc:DCVerbatimCoordinates=52 123.456",
        "-XMP-GPano:PoseHeadingDegrees=123.456",
        "-XMP-GPano:ProjectionType=equirectangular",
        "-XMP-GPano:FirstPhotoDate=2011:02:03 04:05:06",
        source,
    )
    source.write_bytes(source.read_bytes() + second.getvalue())
    wbapp("correct", source, "--out", tmp_path / "out", option, *LIGHT)
    content = (tmp_path / "out/a.jpg").read_bytes()
    assert b"123.456" not in content and b"equirectangular" in content and GainMap.find(content)
    assert (b"2011-02-03" in content) == (option == "--no-gps")
    assert Image.open(io.BytesIO(content)).format == "JPEG"


def metadata_with(tmp_path, make, values):
    source = set_exif(write_image(tmp_path / "a.jpg"), {"Exif.Image.Make": make, **values})
    return read_metadata(source.read_bytes())


@pytest.mark.parametrize(
    ("make", "values", "stops"),
    [
        ("FUJIFILM", {"Exif.Fujifilm.DevelopmentDynamicRange": "400"}, 2),
        ("FUJIFILM", {"Exif.Fujifilm.AutoDynamicRange": "200"}, 1),
        ("FUJIFILM", {}, 2),
        ("Canon", {"Exif.CanonLiOp.HighlightTonePriority": "1"}, 1),
        ("Canon", {"Exif.CanonLiOp.HighlightTonePriority": "0"}, 0),
        ("NIKON CORPORATION", {"Exif.Nikon3.ActiveDLighting": "7"}, 1),
        ("NIKON CORPORATION", {"Exif.Nikon3.ActiveDLighting": "1"}, 0),
    ],
)
def test_the_stops_that_protect_highlights_are_read(tmp_path, make, values, stops):
    header = make.encode().ljust(92) + struct.pack(">2I2H2h", 96, 1, 0x9650, 4, -272, 100)
    assert stops_held_back(header, metadata_with(tmp_path, make, values)) == stops


@pytest.mark.parametrize(
    ("make", "key", "mode", "is_measured"),
    [
        ("OLYMPUS IMAGING CORP.", "Exif.OlympusCs.WhiteBalance", "257", True),
        ("OLYMPUS IMAGING CORP.", "Exif.OlympusCs.WhiteBalance", "512", False),
        ("Panasonic", "Exif.Panasonic.WhiteBalance", "15", True),
    ],
)
def test_a_typed_temperature_is_no_measured_balance(tmp_path, make, key, mode, is_measured):
    facts = read_facts(metadata_with(tmp_path, make, {key: mode}), (1, 1))
    assert facts.balance_was_measured == is_measured
