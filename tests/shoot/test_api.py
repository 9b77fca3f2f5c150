import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wbapp as api
from tests.files import TUNGSTEN, photo, read_image, write_dng, write_image
from wbapp.errors import PhotoError, UserError, WeightsError
from wbapp.networks import weights
from wbapp.workers import decoder, standby

NAMES = "astronaut", "coffee", "chelsea"
SCRIPT = """
import gc, json, sys
import torch, wbapp
from PIL import Image
def state():
    return [torch.get_num_threads(), gc.isenabled(), gc.get_threshold(), gc.get_freeze_count(),
            Image.MAX_IMAGE_PIXELS, torch.backends.cudnn.allow_tf32, sys.getswitchinterval()]
before = state()
print(json.dumps([wbapp.estimate(sys.argv[1]).light, state() == before]))
"""


@pytest.mark.parametrize("name", ["a.dng", "a.jpg"])
def test_the_api_gives_what_the_commands_give(wbapp, tmp_path, name):
    source = (write_dng if name.endswith("dng") else write_image)(tmp_path / name)
    assert (
        list(api.estimate(source).light) == wbapp("estimate", source, "--json").objects[0]["light"]
    )
    wbapp("correct", source, "--out", tmp_path / "out", "--format", "png", "--warmth", 15)
    exported = read_image(tmp_path / "out/a.png")
    assert np.array_equal(api.correct(str(source), bits=16, warmth=15), exported)
    assert api.correct(source).shape == (256, 384, 3)


def test_a_plain_script_runs_once_and_its_process_is_left_as_it_was(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    source = write_dng(tmp_path / "a.dng", light=TUNGSTEN)
    printed = subprocess.check_output([sys.executable, tmp_path / "script.py", source])
    assert json.loads(printed) == [pytest.approx(TUNGSTEN, abs=0.1), True]


def test_a_loop_starts_one_decoder_and_loads_each_network_once(tmp_path, monkeypatch):
    monkeypatch.setattr(standby, "_SECONDS_KEPT", 60)
    started, loaded = [], []
    start, read = decoder._start, weights.read_file
    monkeypatch.setattr(decoder, "_start", lambda *how: started.append(how) or start(*how))
    monkeypatch.setattr(weights, "read_file", lambda path: loaded.append(path) or read(path))
    sources = [write_image(tmp_path / f"{name}.jpg", photo(name)) for name in NAMES]
    api.correct(sources[0])
    at_first = list(loaded)
    assert [api.correct(source).shape for source in sources] == [(256, 384, 3)] * 3
    assert len(started) == 1 and loaded == at_first != []


def test_threads_get_their_own_photos_and_a_rewritten_file_is_read_again(tmp_path):
    sources = [write_image(tmp_path / f"{name}.png", photo(name)) for name in NAMES]
    with ThreadPoolExecutor(3) as threads:
        found = list(threads.map(lambda path: api.correct(path, method="as-shot"), sources * 2))
    assert all(map(np.array_equal, found, map(photo, NAMES * 2)))
    write_image(sources[0], photo("rocket"))
    assert np.array_equal(api.correct(sources[0], method="as-shot"), photo("rocket"))


def test_workers_that_are_left_unused_end():
    with standby.standing_by("cpu", print) as workers:
        pass
    workers.expiry.join()
    assert workers.batch.closed and workers not in standby._idle


def test_errors_keep_their_types(tmp_path):
    (junk := tmp_path / "a.nef").write_bytes(b"junk")
    good = write_image(tmp_path / "b.jpg")
    with pytest.raises(FileNotFoundError):
        api.estimate(tmp_path / "gone.jpg")
    with pytest.raises(PhotoError, match="cut short"):
        api.correct(junk)
    with pytest.raises(WeightsError):
        api.estimate(good, weights=[junk])
    with pytest.raises(UserError, match="strength runs from 0 to 1"):
        api.correct(good, strength=float("nan"))
    with api.open(tmp_path) as shoot:
        assert isinstance(shoot[junk].error, PhotoError) and shoot[good].edit
