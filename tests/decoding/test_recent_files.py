"""What this year's cameras, phones and converters write."""

import io
import json
import struct
import subprocess
import zipfile

import imagecodecs
import numpy as np
import pytest
import rawpy
import tifffile

from tests.editors.programs import needs
from tests.editors.test_merging import find
from tests.files import (
    DAYLIGHT,
    SAMPLES,
    TUNGSTEN,
    XYZ_TO_CAMERA,
    chart,
    digests,
    needs_samples,
    rationals,
    scene,
    sensed,
    write_dng,
    write_image,
)
from wbapp.colour.lights import angle
from wbapp.decoding.raw.adobe_profiles import adobes_camera
from wbapp.decoding.raw.aspect import makers_aspect
from wbapp.decoding.read import open_source
from wbapp.errors import PhotoError
from wbapp.metadata.exif import read_metadata
from wbapp.photos.photo import Facts

SONYS_HEADING = b"SONY DSC \0\0\0"
LINEAR_RAW, MOSAIC, JPEG_XL = 34892, 32803, 52546
CAMERA_TAGS = [
    (271, "s", 0, "Tests"), (272, "s", 0, "Test"), (50706, "B", 4, (1, 7, 0, 0)),
    (50721, "2i", 9, rationals(XYZ_TO_CAMERA.flat)), (50728, "2I", 3, rationals(DAYLIGHT)),
]  # fmt: skip
MOSAIC_TAGS = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2))]
VALUES = (sensed(scene(), DAYLIGHT).clip(0, 1) * 65535).astype(np.uint16)
LOSSLESS = {"compression": JPEG_XL, "compressionargs": {"lossless": True, "effort": 1}}


def write_pages(path, *pages, byteorder="<"):
    """A thumbnail comes first, as in a converter's DNG. Each page is values, tags and options."""
    with tifffile.TiffWriter(path, byteorder=byteorder) as tiff:
        first = {"subfiletype": 1, "subifds": len(pages), "extratags": CAMERA_TAGS}
        tiff.write(np.zeros((8, 8, 3), np.uint8), metadata=None, **first)
        for values, tags, options in pages:
            kind = {"photometric": MOSAIC} if values.ndim == 2 else {"photometric": LINEAR_RAW}
            kind |= {"planarconfig": "contig"} if values.ndim == 3 else {}
            own = [(254, "I", 1, 0)] * ("subfiletype" not in options)
            own += MOSAIC_TAGS * (values.ndim == 2)
            if byteorder == ">":  # As Apple's are. tifffile encodes none such by itself.
                options = options | {"shape": values.shape, "dtype": values.dtype}
                strips = np.split(values, range(100, len(values), 100))
                values = (
                    imagecodecs.jpegxl_encode(each, lossless=True, effort=1) for each in strips
                )
            tiff.write(values, metadata=None, extratags=[*own, *tags], **kind, **options)
    return path


def mosaic_of(values):
    rows, columns = np.indices(values.shape[:2])
    return values[rows, columns, rows % 2 + columns % 2]


def difference(first, second):
    one, other = (open_source(path).photo().linear() for path in (first, second))
    return np.abs(one - other).max()


@pytest.mark.parametrize(
    ("layout", "byteorder"), [({"tile": (112, 112)}, "<"), ({"rowsperstrip": 100}, ">")]
)
def test_a_jpeg_xl_dng_opens_as_its_uncompressed_twin(tmp_path, layout, byteorder):
    twin = write_pages(tmp_path / "twin.dng", (VALUES, [], {}))
    packed = write_pages(tmp_path / "a.dng", (VALUES, [], LOSSLESS | layout), byteorder=byteorder)
    assert difference(packed, twin) == 0
    packed.write_bytes(packed.read_bytes()[:-9000])
    with pytest.raises(PhotoError, match="cut short"):
        open_source(packed)


def test_a_jpeg_xl_mosaic_whose_colours_are_stored_apart(tmp_path):
    mosaic = mosaic_of(VALUES)
    fields = np.block([[mosaic[y::2, x::2] for x in (0, 1)] for y in (0, 1)])
    interleaved = [(50975, "H", 1, 2), (52547, "H", 1, 2)]
    packed = write_pages(tmp_path / "a.dng", (fields, interleaved, LOSSLESS))
    assert difference(packed, write_pages(tmp_path / "twin.dng", (mosaic, [], {}))) == 0


def test_a_denoised_dng_gives_its_enhanced_picture_off_its_curve(tmp_path):
    square = struct.pack(">9I3d", 0, 0, 256, 384, 0, 3, 1, 1, 2, 0, 0, 1)
    opcodes = struct.pack(">5I", 1, 8, 0x01030000, 0, len(square)) + square
    curved = (np.sqrt(VALUES / 65535) * 65535).round().astype(np.uint16)
    noisy = np.random.default_rng(0).integers(0, 30_000, VALUES.shape[:2], np.uint16)
    enhanced = curved, [(51009, 7, len(opcodes), opcodes)], LOSSLESS | {"subfiletype": 16}
    denoised = write_pages(tmp_path / "a.dng", (noisy, [], {}), enhanced)
    assert difference(denoised, write_pages(tmp_path / "twin.dng", (VALUES, [], {}))) < 2e-4


def test_a_scans_infrared_is_left_out(tmp_path):
    with_infrared = np.dstack([VALUES, np.full(VALUES.shape[:2], 60_000, np.uint16)])
    scan = write_pages(tmp_path / "a.dng", (with_infrared, [], {"extrasamples": [0]}))
    assert difference(scan, write_pages(tmp_path / "twin.dng", (VALUES, [], {}))) == 0


def write_makers_raw(path, make, model, compression=1, start=b""):
    """A TIFF that is no DNG, so that LibRaw has only its names to go by."""
    values = mosaic_of(sensed(chart(), TUNGSTEN) * 4095).astype(np.uint16)
    tags = [(271, "s", 0, make), (272, "s", 0, model), *MOSAIC_TAGS]
    tifffile.imwrite(path, values, photometric=MOSAIC, metadata=None, extratags=tags)
    with tifffile.TiffFile(path, mode="r+b") as tiff:
        tiff.pages.first.tags["Compression"].overwrite(compression)
        tiff.filehandle.seek(tiff.pages.first.dataoffsets[0])
        tiff.filehandle.write(start)
    return path


@pytest.mark.parametrize(
    ("name", "details", "cause"),
    [
        ("a.nef", ("NIKON", "NIKON Z5_2", 34713, b"\xff\x10\xff\x50"), "High Efficiency"),
        ("a.arw", ("SONY", "ILCE-7M5", 32766), "Sony's newest"),
    ],
)
def test_a_compression_that_cannot_be_decoded_is_named(wbapp, tmp_path, name, details, cause):
    ran = wbapp("estimate", write_makers_raw(tmp_path / name, *details), "--method", "as-shot")
    assert cause in ran.err and "DNG Converter" in ran.err and "damaged" not in ran.err


def test_a_capture_one_package_is_passed_over_or_named(wbapp, tmp_path):
    with zipfile.ZipFile(package := tmp_path / "a.eip", "w") as archive:
        archive.write(write_dng(tmp_path / "0.dng"), "0.dng")
    assert wbapp("estimate", tmp_path, "--method", "as-shot").code == 0
    assert "Capture One package" in wbapp("estimate", package, "--method", "as-shot").err


def write_profile(folder, name, matrix=XYZ_TO_CAMERA):
    tags = [(50721, "2i", 9, rationals(matrix.flat)), (50778, "H", 1, 21)]
    tifffile.imwrite(content := io.BytesIO(), np.zeros((1, 1), np.uint8), extratags=tags)
    folder.mkdir(exist_ok=True)
    (folder / f"{name} Adobe Standard.dcp").write_bytes(b"IIRC" + content.getvalue()[4:])


@pytest.mark.parametrize("editor", ["lightroom", "rawtherapee"])
def test_a_camera_with_no_matrix_gets_no_kelvins(wbapp, tmp_path, editor):
    source = write_makers_raw(tmp_path / "a.nef", "Tests", "Q5_2")
    ran = wbapp("sidecar", source, "--for", editor, "--light", ",".join(map(str, TUNGSTEN)))
    assert "no colour matrix is known for the Q5_2" in ran.out
    assert sorted(digests(tmp_path)) == ["a.nef", "balanced/a.tif"]


def test_a_camera_with_no_matrix_takes_adobes(wbapp, tmp_path, monkeypatch):
    write_profile(tmp_path / "profiles", "Tests Q 5 2")
    monkeypatch.setenv("WBAPP_CAMERA_PROFILES", str(tmp_path / "profiles"))
    source = write_makers_raw(tmp_path / "a.nef", "Tests", "Q5_2")
    wbapp("sidecar", source, "--for", "lightroom", "--light", ",".join(map(str, TUNGSTEN)))
    assert find((tmp_path / "a.xmp").read_bytes(), "//@crs:Temperature") == ["2850"]
    assert angle(open_source(source).sample.camera.daylight, (0.44, 1, 0.79)) < 2


def test_adobes_profile_is_found_whatever_exif_calls_the_camera(tmp_path, monkeypatch):
    cameras = {
        "Canon EOS R5": ("Canon", "Canon EOS R5"),
        "Canon EOS R5 Mark II": ("Canon", "Canon EOS R5m2"),
        "Canon EOS R6 Mark III": ("Canon", "Canon EOS R6 Mark III"),
        "Canon EOS M2": ("Canon", "Canon EOS M2"),
        "Nikon Z 5": ("NIKON CORPORATION", "NIKON Z 5"),
        "Nikon Z 5 2": ("NIKON CORPORATION", "NIKON Z5_2"),
        "Nikon Z50II": ("NIKON CORPORATION", "NIKON Z50_2"),
        "Fujifilm X-E5": ("FUJIFILM", "X-E5"),
        "Sony ILCE-7M5": ("SONY", "ILCE-7M5"),
        "Sony ILCE-7RM5": ("SONY", "ILCE-7RM5"),
        "OM Digital Solutions OM-5 Mark II": ("OM Digital Solutions", "OM-5MarkII"),
    }
    for index, name in enumerate(cameras):
        write_profile(tmp_path, name, XYZ_TO_CAMERA * [[1 + index / 10], [1], [1]])
    monkeypatch.setenv("WBAPP_CAMERA_PROFILES", str(tmp_path))
    found = [adobes_camera(Facts((1, 1), model, maker=maker)) for maker, model in cameras.values()]
    reds = np.array([camera.daylight[0] for camera in found])
    assert reds / reds[0] == pytest.approx(1 + np.arange(len(cameras)) / 10)
    assert adobes_camera(Facts((1, 1), "Canon EOS R6m2", maker="Canon")) is None


@needs_samples
def test_a_real_raw_that_libraw_does_not_know(wbapp, tmp_path, monkeypatch):
    real = SAMPLES / "raw/nikon_d2h_colorchecker.nef"
    (source := tmp_path / "a.nef").write_bytes(
        real.read_bytes().replace(b"NIKON D2H", b"NIKON Q2H")
    )
    command = "sidecar", source, "--for", "lightroom", "--method", "as-shot", "--no-copies"
    assert "no colour matrix" in wbapp(*command).err
    with rawpy.imread(str(real)) as known:
        write_profile(tmp_path / "profiles", "Nikon Q2H", known.rgb_xyz_matrix[:3])
    monkeypatch.setenv("WBAPP_CAMERA_PROFILES", str(tmp_path / "profiles"))
    wbapp(*command)
    kelvin, tint = find((tmp_path / "a.xmp").read_bytes(), "//@crs:Temperature | //@crs:Tint")
    assert (int(kelvin), tint) == (pytest.approx(4521, abs=3), "-9")
    assert "4521 K" in wbapp("estimate", source, "--method", "as-shot").out


@pytest.mark.parametrize("pattern", [(0, 1, 1, 2), None])
def test_a_dngs_own_crop_is_honoured(tmp_path, pattern):
    square = 51125, "2I", 4, rationals((0, 1 / 6, 1, 5 / 6))
    whole = open_source(write_dng(tmp_path / "a.dng", pattern=pattern)).photo().linear()
    cropped = open_source(write_dng(tmp_path / "b.dng", pattern=pattern, extra=[square]))
    assert cropped.facts.size == cropped.thumbnail.size == cropped.photo().size == (256, 256)
    assert np.abs(cropped.photo().linear() - whole[:, 64:320])[8:-8, 8:-8].mean() < 1e-3


def directory(entries, at):
    """Return a TIFF directory that lies `at` an offset. Each entry is a tag, a type and bytes."""
    rows, values, start = b"", b"", at + 6 + 12 * len(entries)
    for tag, kind, value in entries:
        count = len(value) // {3: 2, 4: 4, 13: 4}.get(kind, 1)
        place = value.ljust(4, b"\0") if len(value) <= 4 else struct.pack("<I", start + len(values))
        rows += struct.pack("<2HI", tag, kind, count) + place
        values += value if len(value) > 4 else b""
    return struct.pack("<H", len(entries)) + rows + bytes(4) + values


def with_maker_note(path, make, model, heading, *entries):
    """Write a JPEG whose maker note counts its offsets from the start of the EXIF."""
    names = [(271, 2, make.encode().ljust(32, b"\0")), (272, 2, model.encode().ljust(32, b"\0"))]
    first = directory([*names, (0x8769, 4, struct.pack("<I", 114))], 8)
    note = heading + directory(entries, 132 + len(heading))
    exif = b"Exif\0\0II*\0\x08\0\0\0" + first + directory([(0x927C, 7, note)], 114)
    return write_image(path, exif=exif)


@pytest.mark.parametrize(
    ("maker", "entry", "crop"),
    [
        ("Canon", (0x9A, 4, struct.pack("<5I", 1, 4000, 4000, 1000, 0)), (1000, 0, 5000, 4000)),
        ("Canon", (0x9A, 4, struct.pack("<5I", 0, 6000, 4000, 0, 0)), (0, 0, 6000, 4000)),
        ("Canon", (0x9A, 4, bytes(20)), (0, 0, 6000, 4000)),
        ("SONY", (0xB02B, 4, struct.pack("<2I", 3376, 6000)), (0, 312, 6000, 3687)),
    ],
)
def test_the_aspect_in_a_maker_note(tmp_path, maker, entry, crop):
    content = with_maker_note(tmp_path / "a.jpg", maker, "Any", b"", entry).read_bytes()
    assert makers_aspect(content, read_metadata(content)).within((0, 0, 6000, 4000)) == crop


def test_the_aspect_in_a_fujifilm_files_header():
    entries = struct.pack(">I4H4H", 2, 0x100, 4, 4000, 6000, 0x115, 4, 1, 1)
    content = b"FUJIFILM".ljust(92, b"\0") + struct.pack(">I", 96) + entries
    assert makers_aspect(content, None).within((0, 0, 6000, 4000)) == (1000, 0, 5000, 4000)


@needs("exiftool")
@pytest.mark.parametrize("model", ["ILCE-7M3", "ILCE-1", "ILCE-7"])
def test_a_sonys_serial_is_the_one_that_exiftool_finds(tmp_path, model):
    block = np.random.default_rng(0).bytes(944)
    path = with_maker_note(tmp_path / "a.jpg", "SONY", model, SONYS_HEADING, (0x9050, 7, block))
    (found,) = json.loads(
        subprocess.check_output(["exiftool", "-j", "-InternalSerialNumber", path])
    )
    assert open_source(path).facts.serial == found["InternalSerialNumber"]


def test_two_panasonic_bodies_are_told_apart(tmp_path):
    def serial(text):
        entry = 0x25, 7, text.ljust(16, b"\0")
        path = with_maker_note(tmp_path / "a.jpg", "Panasonic", "DC-S5", b"Panasonic\0\0\0", entry)
        return open_source(path).facts.serial

    assert [serial(b"F541905230141"), serial(b"")] == ["F541905230141", ""]


def test_a_samsung_panorama_has_a_trailer_in_place_of_its_end(wbapp, tmp_path):
    twin = write_image(tmp_path / "twin.jpg")
    data = np.random.default_rng(0).bytes(5000)
    listed = b"SEFH" + struct.pack("<2I2H2I", 101, 1, 0, 0x8E1, len(data), len(data))
    trailer = data + listed + struct.pack("<I", len(listed)) + b"SEFT"
    (tmp_path / "a.jpg").write_bytes(twin.read_bytes()[:-2] + trailer)
    (tmp_path / "whole.jpg").write_bytes(twin.read_bytes() + trailer)
    (tmp_path / "cut.jpg").write_bytes(twin.read_bytes()[:-9000])
    ran = wbapp("correct", tmp_path, "--method", "as-shot", "--out", tmp_path / "out")
    assert "cut.jpg: the file is cut short" in ran.err and "1 failed" in ran.err
    assert [difference(tmp_path / "out" / name, twin) for name in ("a.jpg", "whole.jpg")] == [0, 0]
