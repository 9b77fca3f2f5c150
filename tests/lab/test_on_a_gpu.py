"""Torch's meta device holds no values, so whatever would make a GPU wait for one fails on it."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from tests.lab.sets import write_mappings, write_set, write_spectra
from tests.lab.test_semantic import simple_layout
from wbapp.lab.training import classifier, rendered, segmenter, semantic
from wbapp.lab.training.batches import Extras, LinearBatches
from wbapp.lab.training.cast_batches import CastBatches, CastSources
from wbapp.lab.training.labelled import load_set
from wbapp.lab.training.loop import Run
from wbapp.lab.training.mappings import Mappings
from wbapp.lab.training.recipes import RECIPES, RenderedRecipe, with_settings
from wbapp.lab.training.spectra import simulate
from wbapp.networks.classifier import build_network
from wbapp.networks.readers import RenderingReader
from wbapp.networks.segmenter import Segmenter, SegmenterConfig


class HostTensors(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.users = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        tensors = [each for each in tree_leaves((args, kwargs)) if torch.is_tensor(each)]
        if any(each.is_cpu and each.ndim for each in tensors):
            self.users.append(function)
        return function(*args, **kwargs or {})


def host_users(loss_at):
    loss_at(0)  # Constants travel once.
    with HostTensors() as watch:
        loss = loss_at(0)
    assert loss.is_meta and loss.requires_grad
    return watch.users


@pytest.mark.parametrize("name", ["any-camera", "any-camera-small", "paper"])
def test_a_classifiers_step_stays_on_its_device(tmp_path, name):
    recipe = with_settings(RECIPES[name], ["steps=2", "batch=4"])
    images = load_set(write_set(tmp_path / "set", 4))
    photos = torch.randint(256, (5, 3, 64, 64), dtype=torch.uint8)
    extras = Extras(photos, simulate(write_spectra(tmp_path / "spectra"), "train"))
    config = classifier.config_for(recipe, images)
    batches = LinearBatches(images, recipe, config, extras, "meta")
    with torch.device("meta"):
        network = build_network(config, torch.ones(9, 3))

    def loss_at(progress):
        with torch.device("meta"):
            batch = batches.draw(progress)
        return classifier.cluster_loss(network(batch.images), network.centres, batch, recipe)

    assert host_users(loss_at) == []


def test_the_rendered_models_step_does(tmp_path):
    recipe = RenderedRecipe(steps=2, batch=4)
    photos = torch.randint(256, (5, 3, 64, 64), dtype=torch.uint8)
    mappings = Mappings.load(write_mappings(tmp_path / "mappings"), "train")
    sources = CastSources(load_set(write_set(tmp_path / "set", 4)), photos, photos, mappings)
    batches = CastBatches(sources, recipe, "meta")
    with torch.device("meta"):
        network = RenderingReader(torch.ones(9, 3), 8)

    def loss_at(progress):
        with torch.device("meta"):
            batch = batches.draw()
        return rendered.rendered_loss(network, batch, recipe)

    assert host_users(loss_at) == []


def test_the_segmenters_and_the_semantic_models_steps_do(tmp_path, monkeypatch):
    for name in range(4):
        simple_layout(tmp_path, name)
    found = []
    for module in (segmenter, semantic):
        monkeypatch.setattr(module, "fit", lambda *given: found.append(host_users(given[2])))
        monkeypatch.setattr(module, "muon_and_adamw", lambda *_: [])
    recipe = segmenter.SegmenterRecipe(batch=3, teacher="", pretrained=False)
    segmenter.train_segmenter([tmp_path], recipe, Run("meta"))
    unused = Segmenter(SegmenterConfig())
    monkeypatch.setattr(semantic, "well_balanced", lambda photos, *_: torch.arange(len(photos)))
    mappings = Mappings.load(write_mappings(tmp_path / "mappings"), "train")
    without_masks = semantic.SemanticRecipe(use_mask=False)
    semantic.train_semantic([tmp_path], without_masks, Run("meta"), unused, mappings)
    assert found == [[], []]
