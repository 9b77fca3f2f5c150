"""A JPEG's trim, from the estimate to fixes, exports and editors."""

from dataclasses import replace

import numpy as np
import pytest

import wbapp as api
from tests.files import photo, write_image
from wbapp.colour.casts import NO_CAST, Cast
from wbapp.colour.profiles import named_space
from wbapp.decoding.read import open_source
from wbapp.editors.grade import fit_grade
from wbapp.edits.codec import DAMAGE, decode, encode
from wbapp.lab.evaluation.casts import colour_difference
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.rendering.render import render
from wbapp.resolving.decision import Fix, Origin
from wbapp.shoot import changes

SRGB = named_space("srgb")


@pytest.fixture
def source(tmp_path):
    warm = render(Photo(photo("motorcycle"), SRGB), Edit(Cast((0.45, 1, 2.2))), SRGB)
    return write_image(tmp_path / "in/a.jpg", warm)


def test_a_deep_cast_is_removed_with_a_trim_and_the_result_then_stays(source, tmp_path):
    found, corrected = api.estimate(source), api.correct(source, mixed="off")
    plain = render(open_source(source).photo(), Edit(found.light), SRGB)
    assert colour_difference(corrected, plain) > 0.3
    assert colour_difference(corrected, photo("motorcycle")) < 4
    assert api.estimate(write_image(tmp_path / "again.jpg", corrected)).light == NO_CAST


def test_accepting_changes_no_pixel_now_or_after_opening_again(source):
    with api.open(source) as shoot:
        shown = api.correct(shoot.entries[0])
        shoot.make(changes.accept(shoot.entries))
    with api.open(source) as (entry,):
        assert entry.decision.fix.trim == entry.alone.estimate.trim is not None
        assert np.array_equal(api.correct(entry), shown)


def test_a_fix_that_was_stored_without_a_trim_gets_none(source):
    light = Cast((1.8, 1, 0.4))
    with api.open(source) as shoot:
        (entry,) = shoot
        former = replace(entry.decision, fix=Fix(light, Origin.set))
        shoot.make(changes.Change("Light", {entry: former}))
    wanted = render(open_source(source).photo(), Edit(light), SRGB)
    assert np.array_equal(api.correct(source, edits=True), wanted)


def test_an_editors_grade_follows_the_trim(source):
    found, thumbnail = api.estimate(source), open_source(source).thumbnail
    plain, trimmed = (
        fit_grade(thumbnail, Edit(found.light, trim=trim), "prophoto")
        for trim in (None, found.trim)
    )
    assert trimmed.error < 2.5 and not np.allclose(plain.mixer, trimmed.mixer, atol=0.01)


@pytest.mark.parametrize("damaged", ['{"cast": [0, 0], "matrix": [1]}', '{"cast": [NaN, 0]}', "3"])
def test_a_damaged_trim_is_refused(damaged):
    stored = encode("fix", Fix(NO_CAST, Origin.set))
    with pytest.raises(DAMAGE):
        decode("fix", f'{stored[:-1]}, "trim": {damaged}}}')
