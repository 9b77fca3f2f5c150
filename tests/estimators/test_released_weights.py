"""Weights that users trained with a released version still load, and give the same answers."""

import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import safetensors.torch
import torch

from wbapp.networks.classifier import Classifier, ClassifierConfig, build_network
from wbapp.networks.segmenter import Segmenter, SegmenterConfig
from wbapp.networks.semantic import SemanticConfig, SemanticModel

RELEASED = json.loads((Path(__file__).parents[1] / "edits/version_1/weights.json").read_text())


def made_up(name, like):
    """The values follow from the name and shape, so a layer that changed gives another answer."""
    # NumPy promises that this generator's numbers never change.
    values = np.random.RandomState(zlib.crc32(name.encode())).uniform(-1, 1, like.shape)
    is_scale = like.ndim == 1 and name.endswith("weight")
    if is_scale or name.endswith(("running_var", "centres", "picture")):
        values = 0.7 + 0.3 * values
    else:
        values = values * (np.sqrt(4 / like[0].numel()) if like.ndim > 1 else 0.1)
    return torch.tensor(values).to(like.dtype)


def answers_from_a_file(header, path):
    config, picture = header["config"], made_up("picture", torch.zeros(1, 3, 64, 64)) ** 4
    empty = {
        "classifier": lambda: build_network(ClassifierConfig(**config), torch.ones(6, 3)),
        "segmenter": lambda: Segmenter(SegmenterConfig()),
        "semantic model": lambda: SemanticModel(SemanticConfig(**config)),
    }[header["kind"]]()
    tensors = {name: made_up(name, each) for name, each in empty.state_dict().items()}
    safetensors.torch.save_file(tensors, path, {"wbapp": json.dumps(header)})
    if header["kind"] == "classifier":
        return Classifier.load(path).network(picture)[0].tolist()
    if header["kind"] == "segmenter":
        return Segmenter.load(path)(picture).mean((0, 2, 3)).tolist()
    return SemanticModel.load(path)(picture, (picture[:, 0] * 12).long())[0].tolist()


@pytest.mark.parametrize("name", RELEASED)
def test_weights_of_version_1_give_the_answers_that_they_gave(name, tmp_path):
    found = answers_from_a_file(RELEASED[name]["header"], tmp_path / "own.safetensors")
    assert found == pytest.approx(RELEASED[name]["answers"], abs=1e-3)
