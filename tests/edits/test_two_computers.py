"""Two computers share a folder through a program that syncs it late, and no choice is lost.

Their clocks disagree, an editor works on both, and journals are compacted and restored. In the
model, a choice may give way only to one that had not been seen, or that was made later.
"""

import os
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, precondition, rule, run_state_machine_as_test

import wbapp as api
from tests.editors.test_merging import xmp
from tests.files import CAMERA, chart, write_dng
from tests.wedding import clock, light_of
from wbapp.cli.main import run
from wbapp.colour.temperature import light_to_temperature
from wbapp.edits.journal import Journal
from wbapp.shoot import changes

PHOTOS = range(2)
WHO, WHICH = st.integers(0, 1), st.sampled_from(PHOTOS)
SKEWS = -600 * 10**9, 3600 * 10**9


@dataclass
class Computer:
    root: object
    skew: int
    latest: dict = field(default_factory=dict)
    """Its last choice for each photo and kind, since the two were in step."""

    @property
    def folder(self):
        return self.root / "shoot"

    @contextmanager
    def at_work(self):
        real = time.time_ns
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("platformdirs.user_data_path", lambda *_, **__: self.root / "data")
            patch.setattr("time.time_ns", lambda: real() + self.skew)
            yield

    def photo(self, number):
        (path,) = self.folder.glob(f"{number}-*.nef")
        return path

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir()}

    def put(self, name, content):
        """As a program that syncs does: under another name first."""
        if content is None:
            (self.folder / name).unlink(missing_ok=True)
        elif self.files().get(name) != content:
            (self.root / "arriving").write_bytes(content)
            (self.root / "arriving").replace(self.folder / name)

    def choices(self):
        found = {}
        with self.at_work(), api.open(self.folder) as shoot:
            for number in PHOTOS:
                fix = (decision := shoot[self.photo(number)].decision).fix
                kelvin = fix and round(light_to_temperature(fix.light, CAMERA)[0], -1)
                found |= {(number, "balance"): kelvin, (number, "exposure"): decision.exposure}
        return found


class Studio(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.computers = [
            Computer(root / name, skew) for name, skew in zip("ab", SKEWS, strict=True)
        ]
        self.numbers, self.backup, self.renamed = count(1), None, {}
        for computer in self.computers:
            for number in PHOTOS:
                frame = chart((48, 32))
                frame[:8, 8 * number : 8 * number + 8] = 0.3
                write_dng(computer.folder / f"{number}-.nef", frame, taken=clock(5 * number))
        self.synced, self.agreed = self.computers[0].files(), self.computers[0].choices()
        self.brighten(0, 0)  # A backup without a journal is photos that arrive without their edits.

    def teardown(self):
        self.come_into_step()

    def choose(self, computer, key, value):
        computer.latest[key] = value
        assert computer.choices()[key] == value

    def new_kelvin(self):
        return 3500 + 30 * next(self.numbers)

    @rule(who=WHO, number=WHICH)
    def fix(self, who, number):
        computer, kelvin = self.computers[who], self.new_kelvin()
        with computer.at_work(), api.open(computer.folder) as shoot:
            shoot.set_light(computer.photo(number), light_of(kelvin))
        self.choose(computer, (number, "balance"), kelvin)

    @rule(who=WHO, number=WHICH)
    def brighten(self, who, number):
        computer, stops = self.computers[who], next(self.numbers) / 50
        with computer.at_work(), api.open(computer.folder) as shoot:
            shoot.make(changes.adjust([shoot[computer.photo(number)]], exposure=stops))
        self.choose(computer, (number, "exposure"), stops)

    @rule(who=WHO, number=WHICH, is_noticed=st.booleans())
    def balance_in_the_editor(self, who, number, is_noticed):
        if self.renamed.get(number, who) != who:
            return  # Its sidecar would be left behind under the old name, for the editor too.
        computer, kelvin = self.computers[who], self.new_kelvin()
        sidecar = computer.photo(number).with_suffix(".xmp")
        sidecar.write_bytes(xmp(f'crs:WhiteBalance="Custom" crs:Temperature="{kelvin}"'))
        os.utime(sidecar, ns=(time.time_ns() + computer.skew,) * 2)
        computer.latest[number, "balance"] = kelvin
        if is_noticed:
            self.choose(computer, (number, "balance"), kelvin)

    @rule(who=WHO)
    def hand_off(self, who):
        computer = self.computers[who]
        if set(self.renamed.values()) - {who}:
            return
        before = computer.choices()
        with computer.at_work():
            assert run(["sidecar", str(computer.folder), "--for", "lightroom"]) == 0
        assert computer.choices() == before

    @rule(who=WHO, number=WHICH)
    def rename(self, who, number):
        computer, other = self.computers[who], self.computers[1 - who]
        sidecar = other.photo(number).with_suffix(".xmp").name
        if number in self.renamed or other.files().get(sidecar) != self.synced.get(sidecar):
            return
        self.renamed[number], stem = who, f"{number}-{next(self.numbers)}"
        for path in list(computer.folder.glob(f"{computer.photo(number).stem}.*")):
            path.rename(path.with_name(f"{stem}.{path.name.partition('.')[2]}"))

    @rule(who=WHO)
    def compact(self, who):
        Journal(str(self.computers[who].folder)).refresh().compact(in_any_case=True)

    @rule(who=WHO, part=st.sampled_from([(".jsonl",), (".nef", ".xmp")]))
    def sync(self, who, part):
        """If both have changed a file, `who` keeps its name, but an editor's save always does."""
        winner, loser = self.computers[who], self.computers[1 - who]
        first, second = winner.files(), loser.files()
        for name in (each for each in {*first, *second} if each.endswith(part)):
            versions = [
                x for x in (first.get(name), second.get(name)) if x != self.synced.get(name)
            ]
            versions.sort(
                key=lambda x: (x is None, name.endswith(".xmp") and b"wbapp" in (x or b""))
            )
            new = {name: versions[0]} if versions else {}
            if len(set(versions) - {None}) == 2 and name.endswith(".jsonl"):
                new[f"{name[:-6]} (conflicted copy {next(self.numbers)}).jsonl"] = versions[1]
            for each, content in new.items():
                self.synced[each] = content
                winner.put(each, content)
                loser.put(each, content)
        if ".nef" in part:
            self.renamed = {}

    @rule(who=WHO)
    def come_into_step(self, who=0):
        for _ in range(2):  # Each notes what it finds, and that is synced too.
            self.sync(who, (".jsonl", ".nef", ".xmp"))
            first, second = (computer.choices() for computer in self.computers)
        assert first == second
        for key, value in first.items():
            made = {each.latest[key] for each in self.computers if key in each.latest}
            assert value in (made or {self.agreed[key]}), key
        self.sync(who, (".jsonl",))
        self.agreed = first
        for computer in self.computers:
            computer.latest = {}

    @rule(who=WHO)
    def back_up(self, who):
        self.come_into_step(who)
        self.backup = self.computers[who].files(), self.agreed

    @precondition(lambda self: self.backup)
    @rule(who=WHO)
    def restore(self, who):
        self.come_into_step(who)
        (files, self.agreed), computer = self.backup, self.computers[who]
        for name in {*files, *computer.files()}:
            computer.put(name, files.get(name))
        assert computer.choices() == self.agreed
        self.come_into_step(who)


def test_no_choice_is_lost_and_both_computers_agree(tmp_path_factory):
    examples = int(os.environ.get("WBAPP_SEQUENCES", "10"))
    runs = settings(max_examples=examples, stateful_step_count=25, phases=[Phase.generate])
    run_state_machine_as_test(lambda: Studio(tmp_path_factory.mktemp("studio")), settings=runs)
