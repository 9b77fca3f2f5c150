"""However a picture is stored, it has to come out as the same upright colours."""

import struct
import zlib

import colour
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from tests.files import SAMPLES, needs_samples, photo, write_image
from wbapp.colour.casts import NO_CAST
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import srgb_to_linear
from wbapp.decoding.read import open_source
from wbapp.errors import UserError
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render

PICTURE = photo("astronaut", (96, 64))
DEEP = PICTURE.astype(np.uint16) * 257
LINEAR = srgb_to_linear(PICTURE / 255)


def shown(path, bits=8):
    return render(open_source(path).photo(), Edit(NO_CAST), named_space("srgb"), bits)


def difference(path, wanted=PICTURE):
    return np.abs(shown(path).astype(int) - wanted).mean()


def in_space(name):
    encoded = colour.RGB_to_RGB(LINEAR, "sRGB", name, "Bradford").clip(0, 1)
    encoded = colour.RGB_COLOURSPACES[name].cctf_encoding(encoded)
    return (encoded.clip(0, 1) * 255).round().astype(np.uint8)


def as_lab(path):
    white = colour.CCS_ILLUMINANTS["CIE 1931 2 Degree Standard Observer"]["D50"]
    values = colour.XYZ_to_Lab(colour.RGB_to_XYZ(LINEAR, "sRGB", white, "Bradford"), white)
    stored = (values * (655.35, 256, 256)).round().astype(int).astype(np.uint16)
    tifffile.imwrite(path, stored, photometric="cielab")


def flagged_adobe(path):
    exif = Image.Exif()
    exif[0x8769] = {0xA001: 65535, 0xA005: {1: "R03"}}
    write_image(path, in_space("Adobe RGB (1998)"), exif=exif, subsampling=0, quality=100)


def with_profile(name, theirs, **options):
    return lambda path: write_image(
        path, in_space(theirs), icc_profile=named_space(name).icc, **options
    )


WRITERS = {
    "plain.JPG": lambda p: write_image(p, PICTURE, quality=100, subsampling=0),
    "progressive.jpeg": lambda p: write_image(
        p, PICTURE, quality=100, subsampling=0, progressive=True
    ),
    "stereo.mpo": lambda p: write_image(
        p,
        PICTURE,
        quality=100,
        subsampling=0,
        save_all=True,
        append_images=[Image.new("RGB", (8, 8))],
    ),
    "really_a_png.nef": lambda p: write_image(p, PICTURE, format="PNG"),
    "lossless.webp": lambda p: write_image(p, PICTURE, lossless=True),
    "eight.avif": lambda p: write_image(p, PICTURE, quality=100, subsampling="4:4:4"),
    "ten.avif": lambda p: p.write_bytes(imagecodecs.avif_encode(DEEP >> 6, bitspersample=10)),
    "deep.png": lambda p: p.write_bytes(imagecodecs.png_encode(DEEP)),
    "deep.tif": lambda p: tifffile.imwrite(p, DEEP, compression="lzw"),
    "big_endian.tif": lambda p: tifffile.imwrite(p, DEEP, byteorder=">"),
    "planar.tiff": lambda p: tifffile.imwrite(
        p, DEEP.transpose(2, 0, 1), photometric="rgb", planarconfig=2
    ),
    "float.tif": lambda p: tifffile.imwrite(p, LINEAR.astype(np.float32), photometric="rgb"),
    "half.tif": lambda p: tifffile.imwrite(p, LINEAR.astype(np.float16), photometric="rgb"),
    "float_profile.tif": lambda p: tifffile.imwrite(
        p, DEEP / np.float32(65535), photometric="rgb", iccprofile=named_space("srgb").icc
    ),
    "lab.tif": as_lab,
    "cmyk.tif": lambda p: Image.fromarray(PICTURE).convert("CMYK").save(p),
    "cmyk.jpg": lambda p: Image.fromarray(PICTURE).convert("CMYK").save(p, quality=100),
    "adobe.png": with_profile("adobe-rgb", "Adobe RGB (1998)"),
    "p3.webp": with_profile("display-p3", "Display P3", lossless=True),
    "prophoto.tif": with_profile("prophoto", "ProPhoto RGB", quality=None),
    "flagged_adobe.jpg": flagged_adobe,
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_way_of_storing_a_picture_gives_the_same_colours(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    assert difference(path) < 0.8


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_off_file_is_refused(tmp_path, name):
    WRITERS[name](path := tmp_path / name)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(UserError, match="cut short"):
        open_source(path)


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
@pytest.mark.parametrize("orientation", [2, 3, 4, 5, 6, 7, 8])
def test_rotation_is_applied_once(tmp_path, suffix, orientation):
    image = Image.fromarray(PICTURE)
    image.getexif()[274] = orientation
    image.save(path := tmp_path / f"a.{suffix}", exif=image.getexif().tobytes())
    assert difference(path, np.asarray(ImageOps.exif_transpose(image))) < 8
    assert open_source(path).facts.size == open_source(path).photo().size


def test_a_turned_palette_tiff(tmp_path):
    image = Image.fromarray(PICTURE).quantize()
    image.save(path := tmp_path / "a.tif", tiffinfo={274: 6})
    assert difference(path, np.rot90(np.asarray(image.convert("RGB")), -1)) == 0


@pytest.mark.parametrize("name", ["a.png", "a.tif"])
def test_sixteen_bits_are_kept(tmp_path, name):
    pixels = np.random.default_rng(0).integers(0, 65536, (8, 8, 3), np.uint16)
    imagecodecs.imwrite(tmp_path / name, pixels)
    assert np.array_equal(shown(tmp_path / name, 16), pixels)


@pytest.mark.parametrize("mode", ["L", "LA", "I;16", "1"])
def test_grey_files(tmp_path, mode):
    grey = (
        Image.fromarray(DEEP[..., 1]) if mode == "I;16" else Image.fromarray(PICTURE).convert(mode)
    )
    grey.save(tmp_path / "a.png")
    wanted = PICTURE[..., 1] if mode == "I;16" else np.asarray(grey.convert("L"))
    assert difference(tmp_path / "a.png", wanted[..., None]) == 0


def test_transparent_pixels_are_kept_but_are_no_evidence(tmp_path):
    alpha = np.full(PICTURE.shape[:2], 255, np.uint8)
    alpha[:, :48] = 0
    source = open_source(write_image(tmp_path / "a.png", np.dstack([PICTURE, alpha])))
    assert np.array_equal(source.photo().alpha >> 8, alpha)
    assert not source.sample.linear[:, :120].any()
    assert source.sample.linear[:, 136:].any()


def test_a_damaged_profile_is_named_as_the_cause(tmp_path):
    path = write_image(tmp_path / "a.jpg", icc_profile=named_space("adobe-rgb").icc[:150])
    with pytest.raises(UserError, match="colour profile"):
        open_source(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"Dear diary" * 50, "not a photo"), (None, "a.jpg")],
)
def test_what_is_no_photo_says_so(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(FileNotFoundError if content is None else UserError, match=cause):
        open_source(tmp_path / "a.jpg")


def test_a_huge_image_is_refused_from_its_header(tmp_path):
    content = bytearray((path := write_image(tmp_path / "a.png")).read_bytes())
    content[16:24] = struct.pack(">II", 40_000, 40_000)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    path.write_bytes(content)
    with pytest.raises(UserError, match="1600 megapixels, and the limit is 500"):
        open_source(path)


@needs_samples
@pytest.mark.parametrize(
    ("name", "size", "dtype"),
    [("iphone_p3.heic", (3024, 4032), np.uint8), ("sony_10bit.hif", (4240, 2832), np.uint16)],
)
def test_real_heif(name, size, dtype):
    found = open_source(SAMPLES / "rendered" / name).photo()
    assert (found.size, found.pixels.dtype) == (size, dtype)
    assert found.colour.is_srgb == ("p3" not in name)
