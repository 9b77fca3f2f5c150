import json
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image

from tests.files import photo, write_image
from tests.lab.sets import write_mappings, write_set
from wbapp.lab.training import segmenter
from wbapp.lab.training.loop import Run
from wbapp.lab.training.masked import LABELS, Masked, load_masked
from wbapp.lab.training.scenes import split_of
from wbapp.lab.training.semantic import add_casts, add_real_casts
from wbapp.lab.training.teacher import model_labels
from wbapp.networks.segmenter import Segmenter, SegmenterConfig
from wbapp.networks.semantic import SemanticConfig, SemanticModel, correct
from wbapp.networks.weights import save_weights
from wbapp.photos.masks import CLASSES
from wbapp.system.bundled import shipped_weights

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


def test_a_newly_trained_segmenter_is_scored_by_class(wbapp, masked, tmp_path):
    recipe = segmenter.SegmenterRecipe(steps=3, batch=2, crop_side=64, teacher="", pretrained=False)
    segmenter.train_segmenter([masked], recipe, Run()).save(tmp_path / "w")
    own, shipped = (
        wbapp("evaluate", masked, "--model=segmenter", *options).out.splitlines()[:-1]
        for options in (["--weights", tmp_path / "w"], [])
    )
    assert own != shipped
    assert [line.split()[3] for line in own if "IoU" in line] == ["sky", "wall"]


def test_the_shipped_segmenter_answers_as_the_network_that_was_trained():
    loaded = Segmenter.load(shipped_weights("segmenter"))
    (trained := Segmenter(loaded.config)).load_state_dict(loaded.state_dict())
    pictures = torch.rand(2, 3, 96, 128)
    torch.testing.assert_close(loaded(pictures), trained.eval()(pictures), atol=1e-4, rtol=1e-4)


def test_a_segmenter_that_names_no_encoder_still_loads(tmp_path):
    network = Segmenter(SegmenterConfig("mobilenetv3_small_100.lamb_in1k", 160))
    save_weights(tmp_path / "w", "segmenter", {"classes": CLASSES}, network)
    assert Segmenter.load(tmp_path / "w").masks([photo()], 8).shape == (1, 8, 8)


class MeanColours(torch.nn.Module):
    """A teacher whose features are each patch's colour."""

    def forward(self, pictures):
        return torch.nn.functional.avg_pool2d(pictures, 14).flatten(2).mT


def test_the_teacher_fills_in_what_is_open_and_keeps_what_is_known():
    colours = {"sky": (90, 150, 240), "skin": (230, 160, 130), "person": (20, 20, 20)}

    def halves(top, bottom, labels):
        srgb = (
            np.array([colours[top], colours[bottom]], np.uint8).repeat(28, 0)[:, None].repeat(56, 1)
        )
        numbers = np.array([LABELS.index(name) for name in labels], np.uint8)
        return Masked(Path("set/a.jpg"), srgb, numbers.repeat(28)[:, None].repeat(56, 1))

    lessons = [halves("sky", name, ("sky", name)) for name in ("skin", "person")]
    wanted = [
        halves("person", "sky", ("unlabelled", "unlabelled")),
        halves("skin", "sky", ("person or skin", "wall")),
    ]
    found = model_labels(MeanColours(), lessons, wanted, "cpu")
    assert [[LABELS[each[row, 9]] for row in (3, -3)] for each in found] == [
        ["person", "sky"],
        ["skin", "wall"],
    ]


def test_a_real_cast_is_labelled_by_what_it_makes_of_grey():
    torch.manual_seed(0)
    cast, values = add_real_casts(torch.full((60, 3, 16, 16), 0.46))
    before, after = (each.mean((2, 3)).std(1).mean() for each in (cast, correct(cast, values)))
    assert before > 0.06 and after < 0.3 * before


def test_mask_writes_class_numbers_at_the_photos_size_and_replaces_only_its_own(wbapp, tmp_path):
    source = write_image(tmp_path / "in/a.jpg", photo("astronaut", (400, 380)))
    command, written = ("mask", source, "--out", tmp_path / "out"), tmp_path / "out/a.png"
    assert wbapp(*command).code == 0
    numbers = np.array(Image.open(written))
    assert numbers.shape == (380, 400) and CLASSES[numbers[250, 150]] == "person"
    assert wbapp("estimate", source, "--method=semantic", "--mask", written.parent).code == 0
    assert "--overwrite" in wbapp(*command).err and wbapp(*command, "--overwrite").code == 0
    write_image(written, numbers // 2)
    assert "not replaced" in wbapp(*command, "--overwrite").err


def test_the_mask_study_takes_real_mappings_and_labelled_sets(wbapp, masked, tmp_path):
    data = (
        masked,
        write_set(tmp_path / "linear", 3),
        "--mappings",
        write_mappings(tmp_path / "real"),
    )
    ran = wbapp("study", "masks", *data, "--set=steps=2", "--set=batch=4", "--runs", tmp_path)
    header, untouched, *_ = ran.out.splitlines()
    assert "degrees, others" in header and float(untouched.split()[-1]) > 5


def test_the_mask_study_trains_both_sides_and_scores_each_kind_of_mask(wbapp, masked, tmp_path):
    ran = wbapp(
        "study", "masks", masked, "--set=steps=2", "--set=batch=4", "--runs", tmp_path / "runs"
    )
    assert [line[:9].strip() for line in ran.out.splitlines()[1:6]] == [
        "untouched", "no mask", "true mask", "generated", "another p",
    ]  # fmt: skip
    assert not SemanticModel.load(tmp_path / "runs/without-mask.safetensors").config.use_mask
