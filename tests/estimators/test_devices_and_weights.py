import json
import pickle
from unittest.mock import Mock

import pytest
import safetensors.torch
import torch

from tests.estimators.test_methods import SQUARE, estimate, raw_sample, rendered_sample
from tests.files import DAYLIGHT, TUNGSTEN, photo
from wbapp.colour.lights import angle
from wbapp.errors import UserError
from wbapp.estimators.methods import Estimators
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.networks.segmenter import Segmenter
from wbapp.networks.weights import save_weights
from wbapp.system.bundled import shipped_weights


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
@pytest.mark.parametrize("method", ["classifier", "semantic"])
def test_cuda_agrees_with_the_cpu(method):
    samples = [raw_sample(TUNGSTEN), raw_sample(DAYLIGHT), rendered_sample(photo(size=SQUARE))]
    on_gpu = Estimators("cuda")
    for sample, found in zip(samples, on_gpu.estimate(method, samples), strict=True):
        assert angle(found.light, estimate(sample, method).light) < 0.05
    assert on_gpu.device.kind == "cuda"


@pytest.mark.parametrize("method", ["classifier", "semantic"])
@pytest.mark.parametrize(
    "failure", [torch.OutOfMemoryError("out of memory"), RuntimeError("CUDA error")]
)
def test_a_failing_gpu_falls_back_with_one_message(monkeypatch, method, failure):
    wanted, messages = estimate(raw_sample(TUNGSTEN), method).light, []

    def fail(*_):
        raise failure

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.nn.Module, "to", fail)
    estimators = Estimators("auto", tell=messages.append)
    for _ in range(2):
        assert estimators.estimate(method, [raw_sample(TUNGSTEN)])[0].light == pytest.approx(wanted)
    assert messages == [f"The GPU failed, so the CPU is used: {failure}"]
    assert estimators.device_name == "CPU"


@pytest.fixture
def pretend_gpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.nn.Module, "to", lambda network, _: network)
    messages = []
    return Device("cuda", messages.append), messages


@pytest.mark.parametrize(
    "mistake", [TypeError("wrong argument"), AssertionError(), RuntimeError("shapes differ")]
)
def test_a_mistake_in_the_app_is_not_blamed_on_the_gpu(pretend_gpu, mistake):
    device, messages = pretend_gpu
    with pytest.raises(type(mistake)):
        device.run(torch.nn.Identity(), Mock(side_effect=mistake))
    assert (device.kind, messages) == ("cuda", [])


def test_a_training_with_a_mistake_is_not_run_again_on_the_cpu(pretend_gpu):
    device, messages = pretend_gpu
    with pytest.raises(TypeError):
        device.attempt(Mock(side_effect=[TypeError("wrong argument"), "trained"]))
    assert (device.kind, messages) == ("cuda", [])


@pytest.mark.parametrize(
    "failure",
    [
        TypeError("Cannot convert a MPS Tensor to float64 dtype"),
        AssertionError("Torch not compiled with CUDA enabled"),
    ],
)
def test_a_gpus_own_errors_of_those_types_still_fall_back(pretend_gpu, failure):
    device, messages = pretend_gpu
    assert device.run(torch.nn.Identity(), Mock(side_effect=[failure, "done"])) == "done"
    assert (device.kind, len(messages)) == ("cpu", 1)


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"encoder": "hf-hub:some/model"}, "no network named"),
        ({"encoder": "local-dir:/some/model"}, "no network named"),
        ({"encoder": ["resnet18"]}, "no network named"),
        ({"unknown": 1}, "do not match"),
    ],
)
def test_a_segmenters_file_cannot_start_a_download(tmp_path, monkeypatch, config, cause):
    monkeypatch.setattr("timm.create_model", lambda *_, **__: pytest.fail("timm was asked"))
    save_weights(tmp_path / "w", "segmenter", config, torch.nn.Linear(1, 1))
    with pytest.raises(UserError, match=cause):
        Segmenter.load(tmp_path / "w")


def test_asking_for_cuda_without_one_says_so(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    messages = []
    assert Estimators("cuda", tell=messages.append).device.kind == "cpu"
    assert "No CUDA" in messages[0]


@pytest.mark.parametrize("kept", [0, 4, 200, -1000, -1])
def test_cut_off_weights_are_refused(tmp_path, kept):
    (path := tmp_path / "w.safetensors").write_bytes(
        shipped_weights("classifier").read_bytes()[:kept]
    )
    with pytest.raises(UserError, match="cut short"):
        Classifier.load(path)


def test_loading_weights_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    (tmp_path / "w.safetensors").write_bytes(pickle.dumps(Trap()))
    with pytest.raises(UserError, match="not a wbapp weights file"):
        Classifier.load(tmp_path / "w.safetensors")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("header", "cause"),
    [({"format": 3}, "newer"), ({"kind": "segmenter"}, "for the segmenter"), ({}, "do not match"),
     ({"config": {"network": "hf-hub:some/model"}}, "no network named")],
)  # fmt: skip
def test_weights_that_do_not_fit_name_the_cause(tmp_path, header, cause):
    described = json.dumps({"format": 1, "kind": "classifier", "config": {}, **header})
    safetensors.torch.save_file({"centres": torch.ones(4, 3)}, tmp_path / "w", {"wbapp": described})
    with pytest.raises(UserError, match=cause):
        Classifier.load(tmp_path / "w")
