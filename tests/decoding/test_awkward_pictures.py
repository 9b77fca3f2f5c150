"""Rendered files that are unfinished, or say their colour in a newer way."""

import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pytest
import tifffile

from tests.files import COMMAND, SAMPLES, needs_samples, photo, write_image
from wbapp.colour.casts import NO_CAST
from wbapp.colour.profiles import named_space
from wbapp.colour.spaces import srgb_to_linear
from wbapp.decoding.read import open_source
from wbapp.decoding.rendered.jxl import jxl_size
from wbapp.errors import PhotoError
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render


def in_srgb(path):
    return render(open_source(path).photo(), Edit(NO_CAST), named_space("srgb")).astype(int)


def write(path):
    if path.suffix == ".jxl":
        path.write_bytes(imagecodecs.jpegxl_encode(photo("coffee"), level=95))
    elif path.suffix == ".tif":
        tifffile.imwrite(path, photo("coffee"), compression="zlib" if "zip" in path.stem else None)
    else:
        write_image(path, photo("coffee"))
    return path


@pytest.mark.parametrize(
    "name", ["a.jpg", "a.png", "a.webp", "a.avif", "a.jxl", "a.tif", "zip.tif"]
)
@pytest.mark.parametrize("filled", [False, True])
def test_an_unfinished_copy_is_refused(tmp_path, name, filled):
    content = (path := write(tmp_path / name)).read_bytes()
    assert np.abs(in_srgb(path) - photo("coffee")).mean() < 3
    path.write_bytes(content[: len(content) * 7 // 10].ljust(len(content) * filled, b"\0"))
    with pytest.raises(PhotoError, match="cut short"):
        open_source(path).photo()


@needs_samples
@pytest.mark.parametrize("filled", [False, True])
def test_an_unfinished_heic_is_refused(tmp_path, filled):
    content = (SAMPLES / "rendered/iphone_p3.heic").read_bytes()
    (path := tmp_path / "a.heic").write_bytes(content[:-50_000].ljust(len(content) * filled, b"\0"))
    with pytest.raises(PhotoError, match="cut short"):
        open_source(path)


def test_a_black_border_and_padding_are_no_damage(tmp_path):
    pixels = photo().copy()
    pixels[200:] = 0
    tifffile.imwrite(tmp_path / "a.tif", pixels)
    assert np.array_equal(in_srgb(tmp_path / "a.tif"), pixels)
    for name in ("a.jpg", "a.png", "a.webp", "a.avif"):
        padded = write(tmp_path / name)
        padded.write_bytes(padded.read_bytes() + bytes(9000))
        assert np.abs(in_srgb(padded) - photo("coffee")).mean() < 3


def test_jpeg_xl_is_found_in_a_folder_and_keeps_its_16_bits(wbapp, tmp_path):
    pixels = photo().astype(np.uint16) * 250 + 7
    (tmp_path / "a.jxl").write_bytes(imagecodecs.jpegxl_encode(pixels, lossless=True))
    assert len(wbapp("estimate", tmp_path, "--json").objects) == 1
    assert np.array_equal(open_source(tmp_path / "a.jxl").photo().pixels, pixels)


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (301, 17), (600, 400), (9000, 3)])
@pytest.mark.parametrize("boxed", [False, True])
def test_a_jpeg_xls_size_is_read_from_its_header(size, boxed):
    content = imagecodecs.jpegxl_encode(np.zeros((*size[::-1], 3), np.uint8), usecontainer=boxed)
    assert jxl_size(bytes(content)) == size


def pq(linear):
    powered = (linear * 203 / 1e4) ** 0.1593017578125
    return ((0.8359375 + 18.8515625 * powered) / (1 + 18.6875 * powered)) ** 78.84375


@pytest.mark.parametrize(
    ("space", "codes"), [("display-p3", (12, 13)), ("rec2020", (9, 16)), ("srgb", (1, 8))]
)
def test_a_pngs_colour_codes_are_followed(tmp_path, space, codes):
    wanted = photo() // 2
    linear = srgb_to_linear(wanted / 255) @ np.linalg.inv(named_space(space).to_srgb).T
    curve = {13: named_space("srgb").encode, 16: pq, 8: np.asarray}[codes[1]]
    content = bytes(imagecodecs.png_encode((curve(linear.clip(0)) * 65535).round().astype("u2")))
    chunk = b"cICP" + bytes([*codes, 0, 1])
    added = struct.pack(">I", 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
    (tmp_path / "a.png").write_bytes(content[:33] + added + content[33:])
    assert np.abs(in_srgb(tmp_path / "a.png") - wanted).mean() < 0.5


@pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits")
@pytest.mark.parametrize("name", ["a.jpg", "a.png"])
def test_running_out_of_memory_is_called_that(tmp_path, name):
    write_image(tmp_path / name, np.zeros((12_000, 16_000, 3), np.uint8), compress_level=1)
    command = "correct", tmp_path / name, "--out", tmp_path / "out", "--light", "1.2,1,1"
    capped = ["prlimit", "--data=700000000", *COMMAND, *command]
    assert "memory" in subprocess.run(capped, capture_output=True, text=True).stderr
