import numpy as np
import pytest
import torch

from tests.files import photo, write_image
from tests.lab.test_semantic import HALVES
from wbapp.lab.training.parties import at_a_party
from wbapp.lab.training.scenes import split_of_name
from wbapp.networks.catalogue import Weights

TRAINED_ON, HELD_OUT = (
    next(name for name in map(str, range(99)) if split_of_name(name) == split)
    for split in ("train", "test")
)


def masked_set(folder, upper):
    for name in (TRAINED_ON, HELD_OUT):
        write_image(folder / f"images/{name}.jpg", photo("motorcycle", (64, 64)))
        write_image(folder / f"masks/{name}.png", HALVES)
    (folder / "classes.txt").write_text(f"1\t{upper}\n3\twall\n")
    return folder


@pytest.fixture
def portraits(tmp_path):
    write_image(tmp_path / f"faces/images/{HELD_OUT}.jpg", photo(size=(512, 512))[:256, 96:352])
    (tmp_path / "faces/groups.csv").write_text(f"file,group\n{HELD_OUT}.jpg,Crew\n")
    return tmp_path / "faces"


@pytest.mark.parametrize("recipe", ["--recipe=skin", "--recipe=faces"])
def test_a_finder_is_trained_and_scored_beside_the_shipped_one(wbapp, portraits, tmp_path, recipe):
    people, rooms = masked_set(tmp_path / "people", "skin"), masked_set(tmp_path / "rooms", "sky")
    tiny = [f"--set={each}" for each in ("steps=2", "batch=2", "crop_side=64", "teacher=")]
    assert wbapp("train", people, rooms, recipe, "--out", tmp_path / "w", *tiny).code == 0
    shipped, own = (
        wbapp("evaluate", portraits, rooms, "--model=skin", *more).out.splitlines()
        for more in ([], ["--weights", tmp_path / "w"])
    )
    assert shipped[1].split() == ["Crew", "found", "upright", "1", "100.00"]
    assert len(own) == len(shipped)
    assert Weights([tmp_path / "w"]).own.keys() == {recipe.partition("=")[2]}
    assert "small faces" in wbapp("evaluate", portraits, "--model=skin").err


def test_relit_portraits_are_scored_by_group(wbapp, portraits):
    row = wbapp("evaluate", portraits, "--model=natural").out.splitlines()[1].split()
    assert row[:2] == ["Crew", "4"] and float(row[2]) < 6 and float(row[6]) < float(row[5])


def test_made_up_days_are_scored_through_files(wbapp, portraits, tmp_path, monkeypatch):
    monkeypatch.setattr("wbapp.lab.evaluation.shoots.PACES", {"quick": (2, 16, 20.0)})
    monkeypatch.setattr("wbapp.lab.evaluation.shoots._DRAWS", 1)
    people, outdoors = masked_set(tmp_path / "a", "person"), masked_set(tmp_path / "b", "sky")
    (people / "classes.txt").write_text("1\tbackground\n3\tperson\n")
    rooms = write_image(tmp_path / f"rooms/{HELD_OUT}.jpg", photo("coffee")).parent
    assert "needs outlined people" in wbapp("study", "shoots", rooms).err
    lines = wbapp("study", "shoots", people, outdoors, rooms, portraits).out.splitlines()
    figures = {" ".join(line.split()[:-1]): float(line.split()[-1]) for line in lines[1:]}
    with_taste = figures["RAW, quick a taste, no fix, mired"]
    assert figures["RAW, quick a taste, with its look, mired"] < with_taste
    assert "Crew mired from Neutral to Natural" in figures


def test_a_party_changes_some_photos_and_keeps_all_in_range():
    photos = torch.from_numpy(photo(size=(48, 48))).permute(2, 0, 1).expand(40, -1, -1, -1) / 255
    dressed = at_a_party(photos)
    changed = np.mean((dressed != photos).flatten(1).any(1).numpy())
    assert 0.3 < changed < 0.8 and dressed.min() >= 0 and dressed.max() <= 1
