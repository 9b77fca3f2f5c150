"""Whatever a photographer does, in any order, no edit is lost and what is delivered was shown.

The model is plain: a file has a fix and an exposure, and keeps them wherever it goes.
"""

import csv
import shutil
import time
from dataclasses import dataclass, field
from itertools import count

import numpy as np
import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import wbapp as api
from tests.files import chart, digests, rate, read_image, write_dng
from tests.wedding import clock, light_of
from wbapp.cli.main import run
from wbapp.colour.lights import angle
from wbapp.editors.darktable.reading import light_of as light_in_darktable
from wbapp.editors.darktable.reading import setting_in
from wbapp.shoot import changes

FOLDERS = "disk", "drive"
ANY = st.integers(0, 11)
SPOTS = st.tuples(st.sampled_from(FOLDERS), st.sampled_from("12345"))
pytestmark = pytest.mark.filterwarnings("ignore:Your edits are kept")


@dataclass(eq=False)
class File:
    picture: int
    path: object
    fix: object = None
    exposure: float = 0.0
    moves: int = 0
    is_seen: bool = False
    """The app has opened it since it was last moved or rewritten."""
    is_ambiguous: bool = False
    """Nothing on disk says which of its picture's copies it came from."""


@dataclass
class Window:
    shoot: object
    files: dict
    """Those that it was opened on, each with the number of its moves by then."""
    steps: list = field(default_factory=list)

    def has(self, file):
        return self.files.get(file) == file.moves


def state_of(entry):
    return entry.decision.fix and entry.decision.fix.light, entry.decision.exposure


class Photographer(RuleBasedStateMachine):
    def __init__(self, root):
        super().__init__()
        self.root, self.numbers, self.windows, self.is_plugged = root, count(1), {}, True
        self.files, self.states, self.copied, self.exported = [], {}, set(), {}
        for picture in range(4):
            frame = chart((96, 64))
            frame[:8, 8 * picture : 8 * picture + 8] = 0.3
            path = root / FOLDERS[picture // 3] / f"{picture + 1}.dng"
            write_dng(path, frame, light_of(3300 + 60 * picture), taken=clock(5 * picture))
            self.files.append(File(picture, path))
            self.states[picture] = {(None, 0.0)}
        (root / "out").mkdir()
        (root / "out/1.png").write_bytes(b"somebody else's")

    def teardown(self):
        if not self.is_plugged:
            self.plug_or_unplug()
        for window in self.windows.values():
            window.shoot.close()
        for folder in FOLDERS:
            self.look(folder)

    def reachable(self, path):
        return self.is_plugged or path.parent.name != "drive"

    def pick(self, number, files=None):
        files = (
            [file for file in self.files if self.reachable(file.path)] if files is None else files
        )
        return files[number % len(files)] if files else None

    def free(self, spot):
        path = self.root / spot[0] / f"{spot[1]}.dng"
        return path if self.reachable(path) and not path.exists() else None

    def open(self, folder):
        """Return its shoot, having checked that every file in it has its edits."""
        files = [file for file in self.files if file.path.parent.name == folder]
        if not (files and self.reachable(files[0].path)):
            return None, []
        shoot = api.open(self.root / folder)
        for file in files:
            found = state_of(shoot[file.path])
            if file.is_ambiguous:
                assert found in self.states[file.picture]
                file.fix, file.exposure = found
            assert found == (file.fix, file.exposure), file
            file.is_seen, file.is_ambiguous = True, False
        return shoot, files

    def disturb(self, file):
        file.is_ambiguous |= file.picture in self.copied and not file.is_seen
        file.is_seen = False
        time.sleep(0.02)  # A file system's clock is coarse, and nobody works this fast.

    def decide(self, window, file, name, value):
        setattr(file, name, value)
        self.states[file.picture].add((file.fix, file.exposure))
        window.shoot.save()

    @rule(folder=st.sampled_from(FOLDERS))
    def look(self, folder):
        if shoot := self.open(folder)[0]:
            shoot.close()

    @rule(which=st.booleans(), folder=st.sampled_from(FOLDERS))
    def open_window(self, which, folder):
        shoot, files = self.open(folder)
        if shoot:
            if which in self.windows:
                self.windows[which].shoot.close()
            self.windows[which] = Window(shoot, {file: file.moves for file in files})

    @rule(which=st.booleans(), number=ANY, name=st.sampled_from(["fix", "exposure"]))
    def edit(self, which, number, name):
        """The window has not heard of what the other has done, nor that a drive has gone."""
        if which not in self.windows:
            self.open_window(which, "disk")
        window = self.windows.get(which)
        if not (window and (file := self.pick(number, list(filter(window.has, self.files))))):
            return
        entry, amount = window.shoot[file.path], next(self.numbers)
        before = dict(zip(("fix", "exposure"), state_of(entry), strict=True))[name]
        if name == "exposure" or not entry.analysis:
            name, before, value = "exposure", entry.decision.exposure, amount / 50
            window.shoot.make(changes.adjust([entry], exposure=value))
        else:
            value = light_of(3800 + 40 * amount)
            window.shoot.make(changes.set_light([entry], value, entry.analysis))
        window.steps.append((file, name, before, value))
        self.decide(window, file, name, value)

    @rule(which=st.booleans())
    def undo(self, which):
        window = self.windows.get(which)
        if not (window and window.steps and window.has(window.steps[-1][0])):
            return
        if not all(window.has(file) and file.is_seen for file in window.files):
            return  # Coming to the front, the window would see files that the model has not.
        file, name, before, after = window.steps.pop()
        window.shoot.refresh()
        assert window.shoot.undo()
        now = getattr(file, name)
        self.decide(window, file, name, before if now == after else now)

    @rule(number=ANY, spot=SPOTS)
    def copy(self, number, spot):
        if (file := self.pick(number)) and (path := self.free(spot)):
            time.sleep(0.02)
            shutil.copy2(file.path, path)
            copy = File(file.picture, path, file.fix, file.exposure)
            copy.is_ambiguous = file.picture in self.copied or file.is_ambiguous
            self.files.append(copy)
            self.copied.add(file.picture)
            file.is_ambiguous |= file.moves > 0 and not file.is_seen
            time.sleep(0.02)

    @rule(number=ANY, spot=SPOTS)
    def move_or_rename(self, number, spot):
        if (file := self.pick(number)) and (path := self.free(spot)):
            file.path, file.moves = file.path.rename(path), file.moves + 1
            self.disturb(file)

    @rule(number=ANY)
    def rate(self, number):
        if file := self.pick(number):
            rate(file.path, next(self.numbers) % 5)
            self.disturb(file)

    @rule(number=ANY)
    def cull(self, number):
        if len(self.files) > 2 and (file := self.pick(number)):
            file.path.unlink()
            file.moves += 1
            self.files.remove(file)

    @rule()
    def plug_or_unplug(self):
        names = ("drive", "elsewhere") if self.is_plugged else ("elsewhere", "drive")
        (self.root / names[0]).rename(self.root / names[1])
        self.is_plugged = not self.is_plugged

    @rule(number=ANY, alone=st.booleans(), overwrite=st.booleans())
    def deliver(self, number, alone, overwrite):
        if not (chosen := self.pick(number)):
            return
        shoot, files = self.open(chosen.path.parent.name)
        # A folder with no fix has nothing to follow, and a photo named alone is then on its own.
        alone &= any(file.fix for file in files)
        given, out = chosen.path if alone else chosen.path.parent, self.root / "out"
        before, report = digests(out), self.root / f"{next(self.numbers)}.csv"
        options = "--out", out, "--format", "png", "--report", report, *["--overwrite"] * overwrite
        assert run([str(each) for each in ("correct", given, *options)]) == 0
        assert run(["sidecar", str(given), "--for", "darktable"]) == 0
        with report.open(encoding="utf-8-sig") as table, shoot:
            outputs = {row["file"]: row["output"] for row in csv.DictReader(table)}
            for file in [chosen] if alone else files:
                entry, output = shoot[file.path], outputs[str(file.path)]
                assert np.abs(read_image(output) / 257 - api.correct(entry)).mean() < 1
                assert self.exported.setdefault(output, file.picture) == file.picture
                sidecar = file.path.with_name(f"{file.path.name}.xmp").read_bytes()
                written = light_in_darktable(setting_in(sidecar).numbers, entry.analysis)
                assert angle(written, entry.applied) < 0.5
        replaced = {name for name, was in before.items() if digests(out).get(name) != was}
        assert replaced <= {
            name for name in before if overwrite and str(out / name) in self.exported
        }
        assert not list(self.root.rglob("*.bak*"))


def test_no_edit_is_lost_no_foreign_file_is_replaced_and_what_leaves_was_shown(
    tmp_path_factory, monkeypatch
):
    def afresh():
        root = tmp_path_factory.mktemp("photographer")
        monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: root / "data")
        return Photographer(root)

    runs = settings(max_examples=12, stateful_step_count=40, phases=[Phase.generate])
    run_state_machine_as_test(afresh, settings=runs)
