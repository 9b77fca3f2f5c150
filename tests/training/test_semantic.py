import json

import numpy as np
import pytest
import torch

from tests.files import photo, write_image
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.semantic import SemanticConfig, SemanticModel, correct
from wbapp.training import segmenter
from wbapp.training.loop import Run
from wbapp.training.masked import LABELS, load_masked
from wbapp.training.scenes import split_of
from wbapp.training.semantic import add_casts

HALVES = np.repeat([[1], [3]], 16, 0).repeat(32, 1).astype(np.uint8)


def simple_layout(root, name):
    write_image(root / f"images/{name}.jpg", photo(size=(32, 32)))
    write_image(root / f"masks/{name}.png", HALVES)
    (root / "classes.txt").write_text("0\tunlabelled\n1 \tsky-other\n3\twall-brick\n")


def scene_parsing_layout(root, name):
    write_image(root / f"images/training/{name}.jpg")
    write_image(root / f"annotations/training/{name}.png", HALVES)
    (root / "objectInfo150.txt").write_text("Idx\tRatio\tName\n1\t0.1\tsky\n3\t0.1\twall, side\n")


def full_ade_layout(root, name):
    write_image(root / f"home/room/{name}.jpg")
    write_image(root / f"home/room/{name}_seg.png", np.dstack([HALVES * 0 + 90, HALVES, HALVES]))
    objects = [{"name_ndx": 9 * 256 + 1, "name": "sky"}, {"name_ndx": 9 * 256 + 3, "name": "wall"}]
    (root / f"home/room/{name}.json").write_text(json.dumps({"annotation": {"object": objects}}))


@pytest.fixture
def masked(tmp_path):
    for name in range(30):
        simple_layout(tmp_path / "set", name)
    return tmp_path / "set"


@pytest.mark.parametrize("layout", [simple_layout, scene_parsing_layout, full_ade_layout])
def test_each_layouts_classes_are_merged_by_name(tmp_path, layout):
    layout(tmp_path, "a")
    (found,) = load_masked([tmp_path], split_of(tmp_path / "a.jpg"), 8)
    assert [LABELS[found.labels[row, 0]] for row in (0, -1)] == ["sky", "wall"]


def test_the_papers_formula_undoes_the_papers_casts():
    torch.manual_seed(0)
    right = 0.02 + 0.7 * torch.rand(50, 3, 4, 4)
    cast, values = add_casts(right)
    assert (cast - right).abs().mean() > 0.03
    torch.testing.assert_close(correct(cast, values), right)


def test_the_papers_alexnet_takes_the_mask_as_a_fourth_channel():
    with torch.device("meta"):
        model = SemanticModel(SemanticConfig("alexnet", 227))
        assert model(torch.ones(2, 3, 227, 227), torch.ones(2, 227, 227)).shape == (2, 4)
    assert model.body.features[0].weight.shape == (96, 4, 11, 11)
    assert [each.out_features for each in model.body.head[::3]] == [4096, 2048, 1024, 4]


def test_a_newly_trained_segmenter_is_scored_by_class(wbapp, masked, tmp_path, monkeypatch):
    monkeypatch.setattr(segmenter, "Segmenter", lambda pretrained: Segmenter())  # No download.
    recipe = segmenter.SegmenterRecipe(steps=3, batch=2, crop_side=64, teacher="")
    segmenter.train_segmenter([masked], recipe, Run()).save(tmp_path / "w")
    own, shipped = (
        wbapp("evaluate", masked, "--model=segmenter", *options).out.splitlines()[:-1]
        for options in (["--weights", tmp_path / "w"], [])
    )
    assert own != shipped
    assert sum(line.startswith("IoU") for line in own) == 13


def test_the_mask_study_trains_both_sides_and_scores_each_kind_of_mask(wbapp, masked, tmp_path):
    ran = wbapp(
        "study", "masks", masked, "--set=steps=2", "--set=batch=4", "--runs", tmp_path / "runs"
    )
    assert [line[:9].strip() for line in ran.out.splitlines()[1:6]] == [
        "untouched", "no mask", "true mask", "generated", "another p",
    ]  # fmt: skip
    assert not SemanticModel.load(tmp_path / "runs/without-mask.safetensors").config.use_mask
