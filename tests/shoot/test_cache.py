"""A second look costs nothing, and a changed file is looked at again."""

import os
import subprocess
import sys
from concurrent.futures import Future
from dataclasses import replace
from unittest.mock import Mock

import platformdirs
import pytest

from tests.files import COMMAND, DAYLIGHT, TUNGSTEN, write_dng, write_image
from wbapp.colour.lights import CameraLight, angle
from wbapp.decoding.identity import identify
from wbapp.errors import PhotoError
from wbapp.estimators.estimate import Estimate
from wbapp.networks.catalogue import Weights
from wbapp.workers import jobs
from wbapp.workers.analyser import Analyser, Request, check_unchanged
from wbapp.workers.cache import Cache
from wbapp.workers.network_thread import NetworkThread

WATCHER = """
import os, sys
def watch(event, details):
    decodes = event == "subprocess.Popen" and "wbapp.workers.serve" in details[1]
    if decodes or (event == "import" and details[0] in ("torch", "rawpy")):
        os._exit(9)
sys.addaudithook(watch)
"""


def test_a_photo_that_a_cloud_drive_touches_while_it_is_read_is_not_refused(tmp_path):
    identity = identify(path := write_dng(tmp_path / "a.dng"))
    fetched = replace(identity, signature=(*identity.signature[:2], 0))
    check_unchanged(path, fetched)
    write_dng(path, orientation=6)
    with pytest.raises(PhotoError, match="changed while"):
        check_unchanged(path, fetched)


def test_a_second_look_decodes_nothing_and_loads_no_torch_even_after_a_move(tmp_path):
    folder = write_dng(tmp_path / "at-first/a.dng").parent
    write_image(folder / "b.jpg")
    first = subprocess.check_output([*COMMAND, "estimate", folder, "--json"], text=True)
    (tmp_path / "sitecustomize.py").write_text(WATCHER)
    watched = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    moved = folder.rename(tmp_path / "moved")
    second = subprocess.check_output(
        [*COMMAND, "estimate", moved, "--json"], env=watched, text=True
    )
    assert second == first.replace(folder.name, moved.name)


def test_a_file_that_changes_is_estimated_again_even_if_its_size_and_time_stay(wbapp, tmp_path):
    for light in (DAYLIGHT, TUNGSTEN):
        os.utime(source := write_dng(tmp_path / "a.dng", light=light), (5, 5))
        assert angle(wbapp("estimate", source, "--json").objects[0]["light"], light) < 4


def test_of_two_estimates_at_once_the_first_stands(tmp_path, monkeypatch):
    source, analyser, asked = write_dng(tmp_path / "a.dng"), Analyser(), [Future(), Future()]
    monkeypatch.setattr(NetworkThread, "submit", Mock(side_effect=asked))
    request = Request(source, identify(source), "classifier", Weights())
    answers = [analyser.analyse_now(request, jobs.overview(source)) for _ in asked]
    for each, light in zip(asked, (DAYLIGHT, TUNGSTEN), strict=True):
        each.set_result(Estimate(CameraLight(light)))
    analyses = [each.result() for each in answers] + [analyser.known([request])[0][1]]
    analyser.close(wait=True)
    assert all(angle(each.estimate.light, DAYLIGHT) < 1e-3 for each in analyses)


def test_the_cache_keeps_to_its_limit_by_dropping_the_oldest(tmp_path):
    cache = Cache(tmp_path / "cache", limit=500_000)
    for index in range(100):
        cache.put({str(index): os.urandom(20_000)})
    kept = cache.get_many(map(str, range(100)))
    cache.close()
    assert 10 < len(kept) < 25 and "99" in kept and "0" not in kept
    assert (tmp_path / "cache").stat().st_size <= 520_000


@pytest.mark.parametrize("trouble", ["junk", "no folder"])
def test_a_cache_that_cannot_be_used_costs_only_time(wbapp, tmp_path, trouble):
    folder = platformdirs.user_cache_path("wbapp")
    spoiled = folder / "cache.sqlite" if trouble == "junk" else folder
    spoiled.parent.mkdir(parents=True)
    spoiled.write_bytes(b"junk" * 999)
    ran = wbapp("estimate", write_dng(tmp_path / "a.dng"), "--method", "pca")
    assert (ran.code, ran.err) == (0, "")
