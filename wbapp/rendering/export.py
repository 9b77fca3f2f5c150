"""Writes a corrected photo to a file."""

import io
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from PIL import Image

from wbapp.colour.profiles import Space, named_space
from wbapp.colour.spaces import Array
from wbapp.decoding.read import plain_errors
from wbapp.errors import UserError, describe
from wbapp.metadata import jpeg
from wbapp.metadata.descriptions import sidecars_turn
from wbapp.metadata.exif import read_metadata
from wbapp.metadata.gain_maps import GainMap
from wbapp.metadata.inherit import Inheritance, with_metadata
from wbapp.metadata.printing import density_of, jpeg_for_print, paths_of
from wbapp.photos.photo import Photo, Pictures, RawColour, resize, upright
from wbapp.rendering.edit import Edit
from wbapp.rendering.linear_dng import linear_dng, other_camera
from wbapp.rendering.lossless import png_bytes, tiff_bytes
from wbapp.rendering.options import LINEAR_DNG, ExportOptions, Target, keeps_paths
from wbapp.rendering.render import render
from wbapp.system.atomic import write_whole

_LONGEST_JPEG_SIDE = 65_500


def export(
    source: Path, opened: Pictures, edit: Edit, target: Target, options: ExportOptions
) -> None:
    facts, original = opened.facts, read_metadata(opened.content)
    turn, density = sidecars_turn(source, facts), density_of(opened.content, original)
    paths = paths_of(opened.content, original) if keeps_paths(facts, turn, options) else b""
    keeps_gain_map = options.format == "jpeg" and facts.losses != facts.losses_as_jpeg
    gain_map = GainMap.find(opened.content) if keeps_gain_map else None
    heir = Inheritance(
        source,
        opened.content,
        facts,
        options.gps,
        turn=turn,
        density=density,
        label=target.label,
        copyright_only=options.copyright_only,
        gain_map=gain_map,
    )
    space: Space | None = _output_space(opened.thumbnail, options)
    encoded: bytes | memoryview
    if space and turn == 1 and (same := _as_it_is(opened, edit, options, space)):
        heir, encoded = replace(heir, turned=False), jpeg_for_print(same, density, paths)
    else:
        with plain_errors():
            photo = opened.photo(options.longest_side, to_keep=True)
        if options.format == LINEAR_DNG:
            space, encoded = None, linear_dng(photo, edit, facts)
            heir = replace(heir, other_camera=other_camera(photo, facts))
            del photo
        else:
            space, alpha = _output_space(photo, options), photo.alpha
            if gain_map:
                turns = facts.orientation, turn
                heir = replace(heir, gain_map=_fitted(gain_map, turns, photo.size))
            pixels = render(photo, edit, space, 8 if options.format == "jpeg" else 16, finish=True)
            del photo
            alpha = None if alpha is None else upright(alpha, turn)
            encoded = _encode(upright(pixels, turn), alpha, options, density, paths)
            del pixels
    write_export(target, with_metadata(encoded, heir, space, target.stamp))
    if facts.taken is None:  # Its file's date is all that says when it was taken.
        with suppress(OSError):
            os.utime(target.path, ns=(time.time_ns(), source.stat().st_mtime_ns))


def _as_it_is(opened: Pictures, edit: Edit, options: ExportOptions, space: Space) -> bytes | None:
    """Return a JPEG's own picture if nothing is to change, since compressing it again would."""
    photo = opened.thumbnail
    unchanged = edit.changes_nothing(photo.before, photo.camera) and photo.colour == space
    as_large = (options.longest_side or np.inf) >= max(opened.facts.size)
    usual = ExportOptions()
    if not (
        unchanged and as_large and options.format == "jpeg" and options.quality >= usual.quality
    ):
        return None
    content = opened.content
    if not content.startswith(b"\xff\xd8") or jpeg.picture_end(content) is None:
        return None
    with Image.open(io.BytesIO(content)) as image:
        # The profile that is written is an RGB one, and must be the one that the pixels are in.
        fits = image.mode == "RGB" and image.info.get("icc_profile") in (None, space.icc)
    return jpeg.bare_picture(content) if fits else None


def _fitted(gain_map: GainMap, turns: tuple[int, int], size: tuple[int, int]) -> GainMap:
    """Return it upright, and no larger than the picture."""
    with plain_errors():
        gains = imagecodecs.jpeg8_decode(gain_map.picture)
    if turns == (1, 1) and max(gains.shape) <= max(size):
        return gain_map
    gains = upright(gains, turns[0])
    gains = upright(resize(gains, *size) if max(gains.shape) > max(size) else gains, turns[1])
    return gain_map._replace(picture=bytes(imagecodecs.jpeg8_encode(gains, 95, subsampling="444")))


def write_export(target: Target, content: bytes | bytearray) -> None:
    try:
        write_whole(target.path, content, replace=target.replace)
    except FileExistsError:
        if not os.path.lexists(target.path):  # It is a folder of the path that is in the way.
            raise UserError(f"{target.path.parent} is not a folder") from None
        raise
    except OSError as error:
        raise UserError(f"could not write {target.path}: {describe(error)}") from error


def _output_space(photo: Photo, options: ExportOptions) -> Space:
    if options.space != "auto":
        return named_space(options.space)
    if isinstance(photo.colour, RawColour):
        return named_space("srgb")
    if options.format == "jpeg" and photo.colour.is_linear:  # Eight linear bits would band.
        return named_space("prophoto" if photo.colour.to_srgb.min() < -0.01 else "srgb")
    return photo.colour


def _encode(
    pixels: Array, alpha: Array | None, options: ExportOptions, density: float | None, paths: bytes
) -> bytes | memoryview:
    if options.format == "jpeg":
        if max(pixels.shape) > _LONGEST_JPEG_SIDE:
            raise UserError(f"a JPEG cannot be over {_LONGEST_JPEG_SIDE} pixels long; use TIFF")
        if alpha is not None:  # A JPEG has no transparency, so it is laid on white.
            opacity = alpha / np.float32(65535)
            pixels = cv2.blendLinear(pixels, np.full_like(pixels, 255), opacity, 1 - opacity)
        subsampling = "444" if options.quality >= 90 else "420"
        encoded = imagecodecs.jpeg8_encode(pixels, options.quality, subsampling=subsampling)
        return jpeg_for_print(bytes(encoded), density, paths)
    if alpha is not None:
        pixels = np.dstack([pixels, alpha])
    if options.format == "png":
        return png_bytes(pixels, density)
    return tiff_bytes(pixels, density, paths)
