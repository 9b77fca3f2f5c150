import numpy as np
import pytest
import torch

from tests.files import photo, write_image
from tests.lab.sets import write_set
from tests.lab.test_semantic import HALVES
from wbapp.lab.training.parties import at_a_party
from wbapp.lab.training.scenes import split_of_name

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


def test_a_skin_finder_is_trained_and_scored_beside_the_shipped_one(wbapp, portraits, tmp_path):
    people, rooms = masked_set(tmp_path / "people", "skin"), masked_set(tmp_path / "rooms", "sky")
    tiny = [f"--set={each}" for each in ("steps=2", "batch=2", "crop_side=64", "teacher=")]
    assert wbapp("train", people, rooms, "--recipe=skin", "--out", tmp_path / "w", *tiny).code == 0
    shipped, own = (
        wbapp("evaluate", portraits, rooms, "--model=skin", *more).out.splitlines()
        for more in ([], ["--weights", tmp_path / "w"])
    )
    assert shipped[1].split() == ["Crew", "found", "upright", "1", "100.00"]
    assert len(own) == len(shipped) and own != shipped
    assert "small faces" in wbapp("evaluate", portraits, "--model=skin").err


def test_relit_portraits_are_scored_by_group(wbapp, portraits):
    row = wbapp("evaluate", portraits, "--model=natural").out.splitlines()[1].split()
    assert row[:2] == ["Crew", "4"] and float(row[2]) < 6 and float(row[6]) < float(row[5])


def test_the_study_of_following_shows_a_taste_being_learned(wbapp, tmp_path, monkeypatch):
    labelled = write_set(tmp_path / "set", 12)
    assert "needs 66 unseen images" in wbapp("study", "following", labelled).err
    monkeypatch.setattr("wbapp.lab.evaluation.following._FRAMES_A_DAY", 12)
    rows = wbapp("study", "following", labelled).out.splitlines()
    no_fix, three = map(float, rows[-2].split()[-5:-3])
    assert three < 0.7 * no_fix


def test_a_party_changes_some_photos_and_keeps_all_in_range():
    photos = torch.from_numpy(photo(size=(48, 48))).permute(2, 0, 1).expand(40, -1, -1, -1) / 255
    dressed = at_a_party(photos)
    changed = np.mean((dressed != photos).flatten(1).any(1).numpy())
    assert 0.3 < changed < 0.8 and dressed.min() >= 0 and dressed.max() <= 1
