"""Real mappings, and the blocks in which scenes and photos are held out."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch

from tests.files import photo
from tests.lab.sets import write_mappings, write_set
from wbapp.errors import UserError
from wbapp.lab.training.labelled import load_set, split_of_labelled
from wbapp.lab.training.mappings import Mappings, _histograms
from wbapp.lab.training.own_casts import well_balanced
from wbapp.lab.training.scenes import split_of

SPLITS = "train", "validation", "test"


def as_tensor(pixels):
    return torch.from_numpy(pixels).permute(2, 0, 1)[None]


@pytest.fixture
def folder(tmp_path):
    return write_mappings(tmp_path / "mappings")


def test_scenes_are_held_out_in_whole_blocks(folder):
    numbers = np.arange(len(np.load(folder / "features.npy")))
    np.save(folder / "features.npy", numbers[:, None].repeat(4, 1))
    held = [Mappings.load(folder, split).features[:, 0].int().tolist() for split in SPLITS]
    assert sorted(scene for own in held for scene in own) == numbers.tolist()
    blocks = [{scene // 20 for scene in own} for own in held]
    assert sum(map(len, blocks)) == len(set.union(*blocks))


def test_a_houses_rooms_and_a_cameras_neighbouring_frames_share_a_split(tmp_path):
    rooms = "kitchen", "bedroom", "bathroom"
    houses = [{split_of(Path(f"houses/images/{n}_{r}.webp")) for r in rooms} for n in range(40)]
    assert {len(each) for each in houses} == {1} and set.union(*houses) == set(SPLITS)
    assert len({split_of_labelled(each) for each in load_set(write_set(tmp_path / "set"))}) == 1


def test_a_histogram_counts_each_plane_as_the_augmenter_does():
    colour = torch.tensor([0.8, 0.4, 0.2])
    planes = _histograms(colour.view(1, 3, 1)).view(3, 60, 60)
    r, g, b = colour.tolist()
    edges = np.linspace(-3.2533, 3.1467, 61)
    pairs = (r / b, r / g), (g / b, g / r), (b / g, b / r)
    for plane, ratios in zip(planes, pairs, strict=True):
        assert plane[tuple(np.digitize(np.log(ratios), edges) - 1)] == pytest.approx(1)


def test_one_wild_scene_is_outvoted_and_many_are_refused(folder):
    mappings, right = Mappings.load(folder, "train"), as_tensor(photo(size=(32, 32))) / 255
    right = right.expand(200, -1, -1, -1)
    few = replace(mappings, mappings=mappings.mappings[:3].clone(), features=mappings.features[:3])
    few.mappings[0] *= 4
    wrong, is_plausible = few.spoil(right)
    gains = {
        tuple(each) for each in (wrong.mean((2, 3)) / right.mean((2, 3))).mul(100).round().tolist()
    }
    assert is_plausible.all() and gains == {(100, 85, 60), (60, 85, 100)}
    assert not replace(mappings, mappings=4 * mappings.mappings).spoil(right)[1].any()


@pytest.mark.parametrize(("content", "cause"), [(None, "cannot read"), (np.zeros(5), "shapes")])
def test_mappings_that_are_missing_or_misshapen_say_so(folder, content, cause):
    (folder / "basis.npy").unlink()
    if content is not None:
        np.save(folder / "basis.npy", content)
    with pytest.raises(UserError, match=cause):
        Mappings.load(folder, "train")


def test_photos_with_a_cast_of_their_own_are_not_learned_as_right():
    right = photo("motorcycle", (128, 128))
    photos = right, (right * (1, 0.8, 0.5)).astype(np.uint8), right[:, ::-1].copy()
    assert well_balanced(torch.cat(list(map(as_tensor, photos))), 4, "cpu").tolist() == [0, 2]
