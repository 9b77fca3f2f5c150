import csv
from dataclasses import replace

import colour
import imagecodecs
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from tests.files import DAYLIGHT, TUNGSTEN, photo, write_dng, write_image
from tests.lab.sets import write_mappings, write_set
from wbapp.colour.lights import angle, unit
from wbapp.errors import UserError
from wbapp.lab.evaluation.casts import colour_difference
from wbapp.lab.evaluation.lights import statistics
from wbapp.lab.training import classifier, loop
from wbapp.lab.training.batches import Extras, LinearBatches
from wbapp.lab.training.clusters import angular_k_means
from wbapp.lab.training.labelled import load_set
from wbapp.lab.training.recipes import RECIPES, Recipe
from wbapp.lab.training.tables import read_table
from wbapp.networks import encoder
from wbapp.networks.backbones import BackboneClassifier
from wbapp.networks.classifier import Classifier
from wbapp.networks.device import Device
from wbapp.system.bundled import shipped_weights

TINY = [f"--set={each}" for each in ("steps=3", "batch=4", "clusters=6", "views=2")]


@pytest.fixture
def labelled(tmp_path):
    return write_set(tmp_path / "set")


def test_the_statistics_are_the_usual_five():
    assert statistics([1, 2, 3, 4, 5, 6, 7, 20]) == pytest.approx([6, 4.5, 4.5, 1.5, 13.5])


@given(st.integers(0, 1000))
def test_k_means_goes_by_angle_and_not_by_brightness(seed):
    random = np.random.default_rng(seed)
    truths = np.array([DAYLIGHT, TUNGSTEN, (0.3, 1, 1.3)])
    lights = (
        truths.repeat(20, 0) * random.normal(1, 0.002, (60, 3)) * random.uniform(0.1, 9, (60, 1))
    )
    assert angle(angular_k_means(lights, 3, seed)[:, None], truths).min(0).max() < 0.1


def test_augmentation_keeps_grey_on_the_label(labelled):
    images = load_set(labelled)
    for image in images:
        image.sample.linear[:] = np.multiply(image.light, 0.5)
    recipe = Recipe(batch=32, noise=0, rare_lights=0.3, patchwork=0)
    batch = LinearBatches(images, recipe, classifier.config_for(recipe, images), Extras()).draw(0)
    assert angle(batch.images.sum((2, 3)), batch.lights).max() < 0.01
    assert len(np.unique(unit(batch.lights).round(5), axis=0)) == recipe.batch


def test_training_learns_and_its_weights_are_used_and_scored(wbapp, labelled, tmp_path):
    weights, other = tmp_path / "own.safetensors", write_set(tmp_path / "other", 8, "o")
    assert (
        wbapp(
            "train", labelled, "--out", weights, *TINY, "--set=steps=40", "--recipe=same-camera"
        ).code
        == 0
    )
    assert "exists" in wbapp("train", labelled, "--out", weights).err
    assert "trained on all" in wbapp("evaluate", labelled, "--weights", weights).err

    outputs = "--csv", tmp_path / "t.csv", "--plot", tmp_path / "p.png"
    wbapp(
        "evaluate", other, "--weights", weights, "--method=classifier", "--method=as-shot", *outputs
    )
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        means = {
            row["method"]: float(row["mean"])
            for row in csv.DictReader(file)
            if row["group"] == "all"
        }
    assert means["classifier"] < means["as-shot"] / 2
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
    (found,) = wbapp(
        "estimate", write_dng(tmp_path / "a.dng"), "--weights", weights, "--json"
    ).objects
    assert len(found["clusters"]) == 6


def test_folds_score_each_image_once_and_held_out_sets_all_of_them(wbapp, labelled, tmp_path):
    for how in (["--folds"], ["--train-on", write_set(tmp_path / "other", 8, "o")]):
        lines = wbapp(
            "evaluate", labelled, *how, *TINY, "--runs", tmp_path / "runs"
        ).out.splitlines()
        assert [line.split()[2] for line in lines if " all " in line] == ["12"]


def test_a_resumed_run_ends_where_an_unbroken_one_does(labelled, tmp_path, monkeypatch):
    images, recipe = load_set(labelled), Recipe(steps=6, batch=4, clusters=6)
    unbroken = classifier.train_classifier(images, recipe, loop.Run())
    run, real_loss, calls = loop.Run(checkpoint=tmp_path / "progress"), classifier.cluster_loss, []

    def interrupted_once(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real_loss(*arguments)

    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_CHECKPOINTS", -1)
    monkeypatch.setattr(classifier, "cluster_loss", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        classifier.train_classifier(images, recipe, run)
    resumed = classifier.train_classifier(images, recipe, run)
    assert len(calls) == 7
    torch.testing.assert_close(resumed.network.state_dict(), unbroken.network.state_dict())
    with pytest.raises(UserError, match="other data"):
        classifier.train_classifier(images[1:], recipe, run)


def test_small_raw_training_keeps_the_shipped_encoder_and_downloads_nothing(labelled, monkeypatch):
    monkeypatch.setattr(encoder, "timm_model", lambda *_, **__: pytest.fail("it downloads"))
    recipe = replace(RECIPES["any-camera-small"], steps=2, batch=4, clusters=6)
    trained = classifier.train_classifier(load_set(labelled), recipe, loop.Run())
    shipped = Classifier.load(shipped_weights("rendered"))
    torch.testing.assert_close(
        trained.network.encoder.state_dict(), shipped.network.encoder.state_dict(), rtol=0, atol=0
    )


def test_the_papers_network_and_rates():
    with torch.device("meta"):
        network = BackboneClassifier("alexnet", torch.ones(25, 3), pretrained=False)
        assert network(torch.ones(1, 3, 227, 227)).shape == (1, 25)
    (optimiser,) = classifier._optimisers(network, RECIPES["paper"])
    fast, slow = optimiser.param_groups
    assert [len(p) for p in fast["params"][::2]] == [96, 4096, 25]
    assert [len(p) for p in slow["params"][::2]] == [256, 384, 384, 256, 4096]
    assert (fast["lr"], fast["momentum"]) == (10 * slow["lr"], 0.9)


@pytest.mark.parametrize("name", ["torchvision/shufflenet_v2_x0_5", "mobilenetv3_small_050"])
def test_a_torchvision_or_timm_backbone_takes_its_place(name):
    network = BackboneClassifier(name, torch.ones(7, 3), pretrained=False).eval()
    assert network(torch.rand(1, 3, 64, 64)).shape == (1, 7)


def test_a_full_size_sets_black_level_and_gamma_are_undone(tmp_path):
    imagecodecs.imwrite(tmp_path / "a.png", np.full((300, 500, 3), (229, 529, 329), np.uint16))
    write_image(tmp_path / "b.jpg", np.full((40, 40, 3), (100, 200, 100), np.uint8))
    (tmp_path / "labels.csv").write_text("file,camera,r,g,b\na.png,A,1,1,1\nb.jpg,B,1,1,1")
    header = "camera,daylight_r,daylight_g,daylight_b,black,gamma"
    (tmp_path / "cameras.csv").write_text(f"{header}\nA,1,2,1,129,\nB,1,1,1,,2")
    first, second = (image.sample.linear[0, 0] for image in load_set(tmp_path))
    assert first == pytest.approx([0.25, 1, 0.5])
    assert second == pytest.approx([0.25, 1, 0.25], abs=0.01)


@pytest.mark.parametrize(
    ("study", "kind", "sizes"),
    [
        ("k", "lines", [5] * 3),
        ("averaging", "lines", [5] * 2),
        ("relighting", "lines", [5] * 2),
        ("filters", "images", None),
        ("patches", "images", [32] * 64),
        ("tsne", "points", [12]),
        ("failures", "images", [72] * 24),
    ],
)
def test_each_study_draws_its_data(wbapp, labelled, tmp_path, monkeypatch, study, kind, sizes):
    figures, save = [], Figure.savefig
    monkeypatch.setattr(Figure, "savefig", lambda *a, **k: (figures.append(a[0]), save(*a, **k)))
    ran = wbapp(
        "study", study, labelled, "--recipe=same-camera", *TINY, "--set=steps=1", "--runs", tmp_path
    )
    assert ran.code == 0 and imagecodecs.imread(tmp_path / f"{study}.png").std() > 5
    everywhere = figures[0].axes
    drawn = {
        "lines": [line.get_xydata() for line in everywhere[0].lines],
        "points": [each.get_offsets() for each in everywhere[0].collections],
        "images": [image.get_array() for axes in everywhere for image in axes.images],
    }[kind]
    assert drawn and all(np.isfinite(each).all() and np.ptp(each) > 0 for each in drawn)
    assert [len(each) for each in drawn] == (sizes or [3] * len(drawn))


def test_the_colour_difference_is_ciede2000_without_the_blanked_chart():
    first, second = (
        np.full((40, 40, 3), rgb, np.uint8) for rgb in ((200, 120, 60), (180, 130, 90))
    )
    labs = (colour.XYZ_to_Lab(colour.sRGB_to_XYZ(each[0, 0] / 255)) for each in (first, second))
    wanted = colour.delta_E(*labs, method="CIE 2000")
    assert colour_difference(first, second) == pytest.approx(wanted, abs=0.1) and wanted > 5
    second[:20] = 0
    assert colour_difference(first, second) == pytest.approx(wanted, abs=0.1)


def test_training_carries_on_without_a_failing_gpu(wbapp, labelled, tmp_path, monkeypatch):
    wbapp("train", labelled, "--out", tmp_path / "cpu", "--device=cpu", *TINY)
    move = torch.nn.Module.to

    def fail_on_cuda(network, device, **more):
        if device == "cuda":
            raise torch.OutOfMemoryError("out of memory")
        return move(network, device, **more)

    monkeypatch.setattr(Device, "__init__", on_a_gpu)
    monkeypatch.setattr(torch.nn.Module, "to", fail_on_cuda)
    ran = wbapp("train", labelled, "--out", tmp_path / "gpu", *TINY)
    assert ran.code == 0 and ran.err.count("The GPU failed, so the CPU is used") == 1
    assert (tmp_path / "gpu").read_bytes() == (tmp_path / "cpu").read_bytes()


def on_a_gpu(device, wanted, tell, start=Device.__init__):
    start(device, wanted, tell)
    device.kind = "cuda"


@pytest.mark.parametrize(
    ("columns", "box", "cause"),
    [
        ("Mask Left,Mask Top,Mask-Right,MASK BOTTOM", "0.5,0.5,1,1", None),
        ("mask_left,mask_top,mask_right,mask_bottom", "0.9,0.5,0.5,1", "must exceed"),
        ("maskleft,masktop,maskright,maskbottom", "0.5,0.5,1,1", "maskleft is not one of"),
    ],
)
def test_a_mask_is_never_ignored(tmp_path, columns, box, cause):
    write_dng(tmp_path / "a.dng")
    (tmp_path / "labels.csv").write_text(f"file,r,g,b,{columns}\na.dng,1,2,1.5,{box}\n")
    if cause:
        with pytest.raises(UserError, match=cause):
            load_set(tmp_path)
    else:
        assert not load_set(tmp_path)[0].sample.linear[128:, 128:].any()


def test_the_series_and_robustness_studies_report(wbapp, labelled, tmp_path):
    rows = wbapp("study", "series", labelled).out.splitlines()
    assert "alone" in rows[1] and "in scenes" in rows[2]
    assert "two stops darker" in wbapp("study", "robustness", write_dng(tmp_path / "a.dng")).out


def test_ones_own_grey_card_raws_are_a_set(tmp_path):
    write_dng(tmp_path / "a.dng")
    (tmp_path / "labels.csv").write_text(
        "file,r,g,b,mask_left,mask_top,mask_right,mask_bottom\na.dng,1,2,1.5,0.5,0.5,1,1\n"
    )
    (image,) = load_set(tmp_path)
    assert image.light == (0.5, 1, 0.75)
    assert not image.sample.linear[128:, 128:].any() and image.sample.linear[:128].any()


def test_the_rendered_recipe_trains_and_is_scored_on_pairs(wbapp, labelled, tmp_path):
    for index in range(12):
        write_image(tmp_path / f"photos/{index}.jpg", photo(size=(64, 48)))
    weights, photos = tmp_path / "w.safetensors", tmp_path / "photos"
    sources = [f"--{name}={photos}" for name in ("photos", "people", "meant")]
    sources.append(f"--mappings={write_mappings(tmp_path / 'mappings')}")
    assert (
        wbapp("train", labelled, "--recipe=rendered", *sources, "--out", weights, *TINY).code == 0
    )
    (photos / "pairs.csv").write_text("input,truth\n0.jpg,1.jpg\n")
    lines = wbapp("evaluate", photos, "--model=rendered", "--weights", weights).out.splitlines()
    assert lines[1].split()[1:6] == ["classifier", "real", "pairs", "1", "0.00"]


def test_photos_are_scored_under_real_mappings_and_by_group(wbapp, tmp_path):
    for name in ("astronaut", "motorcycle"):
        write_image(tmp_path / f"photos/{name}.jpg", photo(name, (128, 96)))
    (tmp_path / "photos/groups.csv").write_text("file,group\nastronaut.jpg,people\n")
    options = "--model=rendered", "--whole", "--mappings", write_mappings(tmp_path / "mappings")
    wbapp("evaluate", tmp_path / "photos", *options, "--csv", tmp_path / "scores.csv")
    rows = {row.text("test"): row for row in read_table(tmp_path / "scores.csv", ["test"])}
    untouched, left = rows["real mappings"].numbers("untouched", "mean")
    assert left < 0.8 * untouched and rows["people"].numbers("photos") == [2]


def test_a_training_can_start_from_weights_of_its_own_kind(wbapp, labelled, tmp_path):
    start = "--start-from", shipped_weights("classifier"), "--set=learning_rate=0"
    assert wbapp("train", labelled, "--out", tmp_path / "w", *TINY, *start).code == 0
    shipped, own = (Classifier.load(path).network for path in (start[1], tmp_path / "w"))
    assert torch.equal(own.evidence.weight, shipped.evidence.weight) and len(own.centres) == 6
    ran = wbapp("train", labelled, "--out", tmp_path / "x", *TINY, *start, "--set=width=8")
    assert ran.code == 1 and "another width" in ran.err


def test_a_training_that_diverges_says_so_and_writes_no_weights(
    wbapp, labelled, tmp_path, monkeypatch
):
    monkeypatch.setattr(classifier, "cluster_loss", lambda logits, *_: logits.sum() * np.nan)
    ran = wbapp("train", labelled, "--out", tmp_path / "w", *TINY, "--set=steps=1")
    assert ran.code == 1 and "diverged" in ran.err and not list(tmp_path.glob("w*"))
