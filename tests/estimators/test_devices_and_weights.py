import json
import pickle

import pytest
import safetensors.torch
import torch

from tests.estimators.test_methods import SQUARE, estimate, raw_sample, rendered_sample
from tests.files import DAYLIGHT, TUNGSTEN, photo
from wbapp.bundled import shipped_weights
from wbapp.colour.lights import angle
from wbapp.errors import UserError
from wbapp.estimators.methods import Estimators
from wbapp.networks.classifier import Classifier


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
    [({"format": 2}, "newer"), ({"kind": "segmenter"}, "for the segmenter"), ({}, "do not match"),
     ({"config": {"network": "hf-hub:some/model"}}, "no network named")],
)  # fmt: skip
def test_weights_that_do_not_fit_name_the_cause(tmp_path, header, cause):
    described = json.dumps({"format": 1, "kind": "classifier", "config": {}, **header})
    safetensors.torch.save_file({"centres": torch.ones(4, 3)}, tmp_path / "w", {"wbapp": described})
    with pytest.raises(UserError, match=cause):
        Classifier.load(tmp_path / "w")
