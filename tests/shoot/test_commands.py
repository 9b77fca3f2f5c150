"""The photo commands, on folders like the ones that photographers have."""

import csv
import os
import re
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from tests.files import (
    CAMERA,
    COMMAND,
    DAYLIGHT,
    OTHER_MATRIX,
    SAMPLES,
    TUNGSTEN,
    chart,
    chroma,
    digests,
    fix,
    middle,
    needs_links,
    needs_samples,
    photo,
    rate,
    read_image,
    scene,
    write_dng,
    write_image,
)
from wbapp import __version__
from wbapp.colour.camera import Camera
from wbapp.colour.lights import angle, rg_to_rgb, unit
from wbapp.colour.temperature import light_to_temperature, temperature_to_light
from wbapp.errors import describe
from wbapp.networks.classifier import Classifier
from wbapp.system.bundled import shipped_weights

QUICK = "--method", "grey-world"


def as_option(light):
    return "--light", ",".join(map(str, light))


@pytest.fixture
def shoot(tmp_path):
    folder = tmp_path / "shoot"
    write_dng(folder / "A.DNG", light=TUNGSTEN)
    write_image(folder / "A.JPG")
    write_image(folder / "b.jpg", photo("coffee"))
    write_image(folder / "day 2/b.jpg", photo("rocket"))
    write_image(folder / ".hidden/c.jpg")
    for name in ("._b.jpg", "clip.mov", "notes.txt"):
        (folder / name).write_bytes(b"not a photo")
    return folder


def test_estimate_prints_the_documented_json(wbapp, shoot):
    given = f"{shoot}/./A.DNG"
    ran = wbapp("estimate", given, shoot / "notes.txt", shoot / "b.jpg", "--json")
    raw, failed, jpeg = ran.objects
    assert ran.code == 1
    assert (raw["file"], raw["method"], raw["light"][1]) == (given, "classifier", 1)
    assert angle(raw["light"], TUNGSTEN) < 4
    assert (raw["temperature"], raw["tint"]) == pytest.approx(
        light_to_temperature(raw["light"], CAMERA), abs=2
    )
    centres = unit(rg_to_rgb([(each["r"], each["g"]) for each in raw["clusters"]]))
    assert angle([each["probability"] for each in raw["clusters"]] @ centres, raw["light"]) < 0.01
    assert set(failed) == {"file", "method", "error"}
    assert jpeg["uncertainty"] > 0
    assert sum(each["probability"] for each in jpeg["clusters"]) == pytest.approx(1, abs=1e-3)


def test_a_method_without_uncertainty_gives_null(wbapp, shoot):
    (found,) = wbapp("estimate", shoot / "A.DNG", "--json", *QUICK).objects
    assert (found["uncertainty"], found["clusters"]) == (None, [])


def test_a_folder_comes_out_whole_and_a_second_run_skips_it(wbapp, shoot):
    before, out = digests(shoot), shoot / "out"
    assert wbapp("correct", shoot, "-r", "--out", out, *QUICK).code == 0
    first = digests(out)
    assert set(first) == {"A_DNG.jpg", "A_JPG.jpg", "b.jpg", "day 2/b.jpg"}
    assert "4 up to date" in wbapp("correct", shoot, "-r", "--out", out, *QUICK).err
    assert len(wbapp("estimate", shoot, "-r", "--json", *QUICK).objects) == 4
    assert digests(out) == first
    assert digests(shoot).items() >= before.items()


def test_what_changed_is_done_again_but_replaced_only_when_asked(wbapp, shoot, tmp_path):
    out, source = tmp_path / "out", shoot / "b.jpg"
    wbapp("correct", source, "--out", out, *QUICK)
    first = digests(out)
    rate(source)
    wbapp("correct", source, "--out", out, *QUICK)
    assert set(digests(out)) == {"b.jpg", "b-wb.jpg"}
    assert digests(out)["b.jpg"] == first["b.jpg"]
    wbapp("correct", source, "--out", out, "--overwrite", *QUICK)
    assert digests(out)["b.jpg"] == digests(out)["b-wb.jpg"]


@pytest.mark.parametrize("through_link", [False, pytest.param(True, marks=needs_links)])
def test_no_original_changes_when_the_output_is_the_source_folder(
    wbapp, shoot, tmp_path, through_link
):
    before, out = digests(shoot), shoot
    if through_link:
        (out := tmp_path / "link").symlink_to(shoot)
    for _ in range(2):
        assert wbapp("correct", shoot, "-r", "--out", out, "--overwrite", *QUICK).code == 0
    assert digests(shoot).items() >= before.items()
    assert len(digests(shoot)) == len(before) + 4


def test_the_cameras_jpeg_survives_the_export_of_its_raw(wbapp, tmp_path):
    write_dng(tmp_path / "a.dng")
    camera_jpeg = write_image(tmp_path / "a.jpg").read_bytes()
    wbapp("correct", tmp_path / "a.dng", "--out", tmp_path, "--overwrite", *QUICK)
    assert (tmp_path / "a.jpg").read_bytes() == camera_jpeg
    assert (tmp_path / "a-wb.jpg").exists()


def test_namesakes_from_two_folders_both_come_out(wbapp, shoot, tmp_path):
    wbapp(
        "correct",
        shoot / "b.jpg",
        shoot / "day 2/b.jpg",
        shoot / "b.jpg",
        "--out",
        tmp_path / "out",
        *QUICK,
    )
    assert len(set(digests(tmp_path / "out").values())) == len(digests(tmp_path / "out")) == 2


def test_bad_files_are_named_and_stop_nothing(wbapp, shoot, tmp_path):
    (shoot / "empty.nef").touch()
    (shoot / "half.jpg").write_bytes((shoot / "b.jpg").read_bytes()[:3000])
    ran = wbapp("correct", shoot, tmp_path / "gone.jpg", "--out", tmp_path / "out", *QUICK)
    assert ran.code == 1
    assert len(digests(tmp_path / "out")) == 3
    with pytest.raises(FileNotFoundError) as missing:  # In the system's own words.
        (tmp_path / "gone.jpg").stat()
    assert [line.rsplit(os.sep)[-1] for line in ran.err.splitlines()] == [
        "empty.nef: the file is empty",
        "half.jpg: the file is cut short or damaged",
        f"gone.jpg: {describe(missing.value)}",
        "3 corrected, 3 failed.",
    ]


def test_a_given_light_makes_the_chart_grey(wbapp, tmp_path):
    source = write_dng(tmp_path / "a.dng", chart(), TUNGSTEN)
    wbapp(
        "correct",
        source,
        "--out",
        tmp_path,
        "--format",
        "tiff",
        *as_option(np.multiply(TUNGSTEN, 3)),
    )
    assert chroma(middle(read_image(tmp_path / "a.tif"))) < 0.3


def test_a_neutral_light_returns_a_photos_own_pixels(wbapp, tmp_path):
    wbapp(
        "correct",
        write_image(tmp_path / "a.png"),
        "--out",
        tmp_path / "out",
        "--format",
        "png",
        "--light",
        "1,1,1",
    )
    assert np.array_equal(read_image(tmp_path / "out/a.png"), photo().astype(np.uint16) * 257)


@pytest.mark.parametrize(
    "options",
    [("--light", "1,2"), ("--light", "0,1,1"), ("--light", "nan,1,1"), ("--method", "magic"),
     ("--series", "--smooth", "5"), ("--weights", "missing"), ("--mask", "m.png"),
     ("--exposure", "bright"), ("--report", "b.jpg"), ("--weights", __file__, *QUICK)],
)  # fmt: skip
def test_bad_options_get_one_line(wbapp, shoot, options):
    ran = wbapp("correct", shoot, "--out", shoot / "out", *options)
    assert (ran.code, len(ran.err.splitlines())) == (1, 1)
    assert not (shoot / "out").exists()


def test_matching_a_reference_works_across_cameras(wbapp, tmp_path):
    other = Camera.from_xyz_matrix(OTHER_MATRIX)
    reference = write_dng(tmp_path / "r.dng", as_shot=TUNGSTEN)
    light = temperature_to_light(2850, 0, other)
    source = write_dng(tmp_path / "a.dng", chart(), light, matrix=OTHER_MATRIX)
    wbapp("correct", source, "--match", reference, "--method", "as-shot", "--out", tmp_path)
    assert angle(light, TUNGSTEN) > 3
    assert chroma(middle(read_image(tmp_path / "a.jpg"))) < 1


def test_the_windows_edits_are_used_unless_declined(wbapp, tmp_path):
    source = write_dng(tmp_path / "a.dng", chart(), TUNGSTEN)
    fix(source, TUNGSTEN)
    for folder, options in (("with", []), ("without", ["--no-edits"])):
        wbapp("correct", source, "--out", tmp_path / folder, "--method", "as-shot", *options)
    assert chroma(middle(read_image(tmp_path / "with/a.jpg"))) < 1
    assert chroma(middle(read_image(tmp_path / "without/a.jpg"))) > 15


def test_the_report_lists_every_photo_and_names_stay_text(wbapp, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_dng(tmp_path / "=1+1, été.dng", as_shot=TUNGSTEN)
    (tmp_path / "@bad.jpg").touch()
    for report in ("first.csv", "second.csv"):
        wbapp(
            "correct",
            ".",
            "--out",
            "out",
            "--method",
            "as-shot",
            "--warmth",
            20,
            "--report",
            report,
        )
        with open(report, encoding="utf-8-sig", newline="") as file:
            rows = {row["file"]: row for row in csv.DictReader(file)}
        assert 1e6 / float(rows["'=1+1, été.dng"]["temperature"]) == pytest.approx(
            1e6 / 2850 - 20, abs=0.5
        )
        assert rows["'@bad.jpg"]["error"] == "the file is empty"
    assert "exists" in wbapp("estimate", ".", "--report", "first.csv").err


def test_a_series_shares_evidence_until_the_light_changes(wbapp, tmp_path):
    wide = scene(size=(480, 320))
    for index, light in enumerate([DAYLIGHT] * 3 + [TUNGSTEN] * 2):
        write_dng(tmp_path / f"{index}.dng", wide[8 * index :, 16 * index :][:256, :384], light)
    alone, asked = (
        wbapp("estimate", tmp_path, "--json", *more).objects for more in ([], ["--series"])
    )
    assert [[each["scene"] for each in own] for own in (alone, asked)] == [
        [1, 2, 3, 4, 5],
        [1, 1, 1, 2, 2],
    ]
    assert asked[0]["applied"] != alone[0]["applied"] and angle(asked[4]["light"], TUNGSTEN) < 4


def test_help_imports_neither_torch_nor_qt():
    command = [sys.executable, "-X", "importtime", "-m", "wbapp", "--help"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "correct" in ran.stdout
    assert not [name for name in ("torch", "PySide6", "cv2") if name in ran.stderr]


@pytest.mark.parametrize("method", ["classifier", "semantic"])
def test_the_real_command_needs_no_display_network_or_model_library(shoot, tmp_path, method):
    watcher = (
        "import os, sys\n"
        "def watch(event, details):\n"
        "    heavy = event == 'import' and details[0] in ('PySide6', 'timm', 'wbapp.lab')\n"
        "    if heavy or event in ('socket.connect', 'socket.getaddrinfo'):\n"
        "        os._exit(9)\n"
        "sys.addaudithook(watch)\n"
    )
    (tmp_path / "sitecustomize.py").write_text(watcher)
    kept = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    kept["PYTHONPATH"] = os.pathsep.join([str(tmp_path), *sys.path])
    ran = subprocess.run(
        [*COMMAND, "correct", shoot, "--out", tmp_path / "out", "--method", method],
        env=kept,
        capture_output=True,
    )
    assert (ran.returncode, len(digests(tmp_path / "out"))) == (0, 3)


@needs_samples
def test_all_the_sample_photos(wbapp, tmp_path):
    ran = wbapp("correct", SAMPLES, "-r", "--out", tmp_path, "--size", 200)
    assert ran.err.splitlines()[:-1] == [
        f"{SAMPLES / 'raw/odd_panasonic_lx3_truncated.rw2'}: the file is cut short or damaged"
    ]
    assert "black, so it is left unchanged" in ran.out
    assert len(digests(tmp_path)) == len(list(SAMPLES.glob("*/*"))) - 1


@pytest.mark.parametrize(("light", "fits"), [(TUNGSTEN, "a"), ((1.3, 1, 0.7), "b")])
def test_a_given_light_goes_only_to_the_kind_of_photo_that_it_fits(wbapp, tmp_path, light, fits):
    folder = write_dng(tmp_path / "in/a.dng").parent
    write_image(folder / "b.jpg")
    ran = wbapp("correct", folder, "--out", tmp_path / "out", *as_option(light))
    assert (ran.code, set(digests(tmp_path / "out"))) == (1, {f"{fits}.jpg"})
    assert "would ruin this photo" in ran.err


def test_own_classifiers_of_both_kinds_are_both_used_and_two_of_one_refused(wbapp, shoot, tmp_path):
    options = []
    for name in ("classifier", "rendered"):
        model = Classifier.load(shipped_weights(name))
        model.config = replace(model.config, uncertainty_floor=77)
        model.save(tmp_path / name)
        options += ["--weights", tmp_path / name]
    found = wbapp("estimate", shoot, "--json", *options).objects
    assert [each["uncertainty"] >= 77 for each in found] == [True] * 3
    ran = wbapp("estimate", shoot, *options, "--weights", shipped_weights("rendered"))
    assert ran.code == 1 and "are both for the classifier for rendered photos" in ran.err


def test_estimate_names_a_jpegs_cast_as_the_window_does(wbapp, tmp_path):
    source = write_image(tmp_path / "a.jpg", (photo() * (0.45, 0.75, 1)).astype(np.uint8))
    assert re.search(r"a\.jpg: blue( and \w+)? cast\. ", wbapp("estimate", source, *QUICK).out)


def test_estimate_prints_the_cameras_light_when_that_is_kept(wbapp, tmp_path):
    source = write_dng(tmp_path / "a.dng", manual=True)
    assert re.search(r"550\d K, tint \+10\. .* so it is kept", wbapp("estimate", source).out)
    (found,) = wbapp("estimate", source, "--json").objects
    assert angle(found["applied"], DAYLIGHT) < 0.01 < angle(found["light"], DAYLIGHT)


@pytest.mark.parametrize(
    "command",
    ["", "window", "estimate", "correct", "sidecar", "learn", "train", "evaluate", "study"],
)
def test_help_names_no_python_types(wbapp, command):
    shown = wbapp(*command.split(), "--help").out
    assert "--help" in shown and not re.search(r"<(bool|str|int|float|path|list)", shown)


def test_version(wbapp):
    assert "--version" in wbapp("--help").out
    assert wbapp("--version").out == f"wbapp {__version__}\n"
