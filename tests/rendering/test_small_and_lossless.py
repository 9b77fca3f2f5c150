"""The short cuts that make exports fast must not show in them."""

import io

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile

import wbapp as api
from tests.files import TUNGSTEN, lab, photo, read_image, scene, write_dng, write_image
from wbapp.rendering import lossless

LARGE, SIDE = (1500, 1002), 512


@pytest.mark.parametrize("shape", [(1, 1, 3), (37, 53, 3), (40, 8, 4), (3, 700, 3)])
def test_png_and_tiff_hold_every_bit_across_strips(shape, monkeypatch):
    monkeypatch.setattr(lossless, "_STRIP_BYTES", 1000)
    pixels = np.random.default_rng(0).integers(2**16, size=shape, dtype=np.uint16)
    assert np.array_equal(imagecodecs.png_decode(lossless.png_bytes(pixels)), pixels)
    assert np.array_equal(tifffile.imread(io.BytesIO(lossless.tiff_bytes(pixels))), pixels)


def small_export(wbapp, source, out, *options):
    options = "--size", SIDE, "--format", "png", "--method", "grey-world", *options
    assert wbapp("correct", source, "--out", out, *options).code == 0
    return read_image(out / f"{source.stem}.png")


@pytest.mark.parametrize("name", ["a.dng", "a.jpg"])
def test_a_small_export_looks_like_the_whole_one_shrunk(wbapp, tmp_path, name):
    if name == "a.dng":
        source = write_dng(tmp_path / name, scene(size=LARGE), TUNGSTEN)
    else:
        source = write_image(tmp_path / name, photo(size=LARGE))
    small = small_export(wbapp, source, tmp_path / "first")
    assert small.shape == (342, 512, 3)
    whole = api.correct(source, method="grey-world")
    shrunk = cv2.resize(whole, small.shape[1::-1], interpolation=cv2.INTER_AREA)
    gaps = np.linalg.norm(lab(small) - lab(shrunk), axis=2)
    assert gaps.mean() < 2.5  # Each is sharpened and smoothed at its own size.
    # Its estimate is known now, so it is decoded for the export and not beforehand.
    assert np.array_equal(small_export(wbapp, source, tmp_path / "second"), small)


def test_grey_edges_stay_grey_in_a_small_export(wbapp, tmp_path):
    y, x = np.indices(LARGE[::-1])
    squares = np.where((x // 47 + y // 53) % 2, 0.5, 0.04).astype(np.float32)
    as_a_lens_draws = cv2.GaussianBlur(squares, (0, 0), 0.8)[..., None].repeat(3, 2)
    source = write_dng(tmp_path / "a.dng", as_a_lens_draws, TUNGSTEN)
    colours = lab(small_export(wbapp, source, tmp_path / "out", "--no-denoise"))[..., 1:]
    assert np.quantile(np.linalg.norm(colours, axis=2), 0.99) < 5
