"""Rendered rooms, and training the model for mixed light on them."""

import importlib.util

import numpy as np
import pytest
import torch

from tests.files import photo, write_image
from tests.lab.sets import write_set
from tests.shoot.test_mixed import write_mixed
from wbapp.lab.training import relighting
from wbapp.lab.training.rooms import load_rooms

MEASURED = "r1,b1,r2,b2\n0.5,0.7,0.8,0.35\n0.9,0.3,0.5,0.6\n0.6,0.5,1.4,0.0\n"


def test_rooms_are_rendered_trained_on_and_scored(wbapp, tmp_path):
    if not importlib.util.find_spec("mitsuba"):
        pytest.skip("the extra `rooms` is not installed")
    for index in range(12):
        write_image(tmp_path / f"photos/{index}.jpg", photo(size=(64, 48)))
    photos, rooms, weights = (tmp_path / name for name in ("photos", "rooms", "w"))
    assert wbapp("rooms", photos, "--out", rooms, "--count", 2).code == 0
    white, shares = load_rooms(sorted(rooms.iterdir()))
    assert np.allclose(shares.sum(1), 1, atol=0.01) and shares.float().std((2, 3)).max() > 0.1
    assert white.float().mean((1, 2, 3)).min() > 0.005

    (rooms / "lights.csv").write_text(MEASURED)
    tiny = [f"--set={each}" for each in ("steps=2", "rooms=2", "photos=2")]
    seen, unseen = write_set(tmp_path / "seen", 4), write_set(tmp_path / "unseen", 4, "other")
    wbapp("train", seen, rooms, "--recipe=mixed", "--photos", photos, "--out", weights, *tiny)
    assert "trained on all" in wbapp("evaluate", seen, "--model=mixed", "--weights", weights).err
    source = write_mixed(tmp_path / "a.dng")
    own, shipped = (
        wbapp("estimate", source, "--json", *more).objects[0]
        for more in (["--weights", weights], [])
    )
    assert (len(own["lights"]), len(shipped["lights"])) == (1, 2)
    *_, one, default, _ = wbapp("evaluate", unseen, "--model=mixed").out.splitlines()[2].split()
    assert float(default) < 0.7 * float(one)


def test_relighting_keeps_to_the_measured_gaps_and_to_whole_shares(tmp_path):
    torch.manual_seed(0)
    (tmp_path / "lights.csv").write_text(MEASURED)
    gaps = relighting.measured_gaps(tmp_path / "lights.csv")
    assert len(gaps) == 2 and gaps[:, 0].min() > 0.7
    is_mixed = torch.arange(40)[:, None] % 2 == 0
    shares = relighting.split_light(torch.rand(40, 3, 24, 24)).shares
    torch.testing.assert_close(shares.sum(1), torch.ones(40, 24, 24))
    spreads = relighting.light_map(shares, relighting.draw_lights(gaps, is_mixed)).std((2, 3))
    assert spreads[1::2].max() < 1e-5 and spreads[::2].amax(1).min() > 0.03
