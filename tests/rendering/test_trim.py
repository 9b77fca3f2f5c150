"""A trim changes a corrected photo's colours and brightness, and never what is grey."""

from dataclasses import replace

import numpy as np
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.files import chroma, lab, photo
from tests.rendering.test_render import SRGB, casts, flat
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.profiles import named_space
from wbapp.colour.trim import Trim
from wbapp.networks.readers import RenderingReader
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.light_map import LightMap
from wbapp.rendering.mixture import Mixture
from wbapp.rendering.picker import pick_light
from wbapp.rendering.render import render

WARM = Cast((1.6, 1, 0.5))
RICHER = Trim.of(WARM, 0.9 * (1.3 * np.eye(3) - 0.1))


def test_it_makes_a_corrected_photo_richer_and_darker():
    source = Photo((photo() * (1, 0.82, 0.6)).astype(np.uint8), SRGB)
    plain, trimmed = (lab(render(source, Edit(WARM, trim=each), SRGB)) for each in (None, RICHER))
    before, after = (np.linalg.norm(each[..., 1:], axis=2).mean() for each in (plain, trimmed))
    assert after > 1.1 * before and trimmed[..., 0].mean() < plain[..., 0].mean() - 1


@given(st.tuples(*[st.integers(70, 170)] * 3))
def test_a_picked_patch_still_comes_out_grey(colour):
    patch = flat(colour)
    assert chroma(render(patch, Edit(pick_light(patch), trim=RICHER), SRGB)) < 1


def test_it_fades_with_the_correction_and_goes_with_it():
    source = Photo(photo(), SRGB)

    def effect(edit):
        trimmed = render(source, replace(edit, trim=RICHER), SRGB)
        return np.abs(trimmed - render(source, edit, SRGB).astype(int)).mean()

    full, half, little = (effect(Edit(WARM, strength)) for strength in (1, 0.5, 0.02))
    assert 0.35 * full < half < 0.65 * full and little < 0.05 * full
    assert effect(Edit(NO_CAST)) == effect(Edit(Cast((0.6, 1, 1.7)))) == 0


def test_it_is_the_same_in_a_wider_space():
    wide, source = named_space("prophoto"), Photo(photo() // 2 + 50, SRGB)
    converted = Photo(render(source, Edit(NO_CAST), wide, 16), wide)

    def effect(each):
        plain, trimmed = (lab(render(each, Edit(WARM, trim=t), SRGB)) for t in (None, RICHER))
        return trimmed - plain

    assert np.abs(effect(source) - effect(converted)).mean() < 0.5


def test_it_acts_under_mixed_light_too():
    source, levels = Photo(photo(), SRGB), np.zeros((8, 8))
    even = LightMap.fit(np.full((2, 8, 8), 0.5), np.ones((8, 8)), levels, 0.1)
    edit = Edit(WARM, trim=RICHER)
    mixed = replace(edit, mixture=Mixture.of(np.zeros((2, 2)), even, levels))
    assert np.abs(render(source, mixed, SRGB) - render(source, edit, SRGB).astype(int)).mean() < 0.5


@given(casts)
def test_whatever_the_network_has_learned_its_trims_keep_grey(cast):
    network = RenderingReader(torch.ones(3, 3), 4)
    divisors = torch.tensor(np.array([cast.divisor, np.ones(3)])).float()
    trim, of_no_cast = network.trim(10 * torch.randn(2, 16), divisors).detach().numpy()
    assert np.ptp(trim.sum(1)) < 1e-5 and np.allclose(of_no_cast, np.eye(3))
