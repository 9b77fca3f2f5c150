"""Scores the light that is applied, on made-up days that are saved as files and opened as any."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

from wbapp.colour.camera import TYPICAL
from wbapp.colour.chromaticity import chromaticity_to_light, light_to_chromaticity
from wbapp.colour.locus import MIRED_PER_TINT, chromaticity_to_mired, size_of
from wbapp.colour.skin import lifelessness
from wbapp.colour.spaces import Array
from wbapp.lab.evaluation.days import BACKDROPS, Frame, Stock, make_day
from wbapp.lab.evaluation.people import by_group
from wbapp.lab.evaluation.report import Report
from wbapp.lab.evaluation.sitters import Exposure, Sitter, backdrop, gains_of, write_jpeg, write_raw
from wbapp.lab.training.labelled import Labelled
from wbapp.lab.training.scenes import Split
from wbapp.resolving.look import NEUTRAL
from wbapp.shoot import changes, learning
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.learned_looks import LearnedLook
from wbapp.shoot.opening import open_shoot
from wbapp.shoot.shoot import Shoot
from wbapp.workers.analyser import Analyser

PACES = {"minutes apart": (12, 66, 330.0), "seconds apart": (4, 200, 15.0)}
"""How many days, their frames, and the mean pause in seconds: a day as delivered, and as shot."""
_WARM, _FAR_OFF, _HARM = 1e6 / 4500, 45.0, 10.0
"""Mired."""
_DRAWS, _LEARNED_FROM, _SITTERS_IN_A_GROUP = 6, 60, 12
_STUDIO_LIGHT = np.array([185.0, 4.0])

_Figures = Iterator[tuple[str, float]]


class _Day(NamedTuple):
    shoot: Shoot
    frames: list[Frame]

    @property
    def wanted(self) -> Array:
        return np.array([frame.wanted for frame in self.frames])

    @property
    def as_shot(self) -> Array:
        return np.array([frame.as_shot for frame in self.frames])

    def shown(self) -> Array:
        """Return mired and tint. A JPEG's cast counts from the balance that it was shot with."""
        return chromaticity_to_mired(_applied(self.shoot) + self._rendered_with())

    def fix(self, rows: Iterable[int], wanted: Array) -> None:
        targets, change = _chromaticities(wanted) - self._rendered_with(), changes.Change("Fix", {})
        for row in rows:
            entry = self.shoot.entries[row]
            assert entry.analysis
            light = chromaticity_to_light(targets[row], entry.analysis.camera)
            change.decisions.update(changes.set_light([entry], light, entry.analysis).decisions)
        self.shoot.make(change)

    def misses_after(self, rows: Array, fixes: Array, wanted: Array) -> Array:
        """Return the mean distance in mired and in tint of the frames that were not fixed."""
        self.fix(rows.tolist(), fixes)
        misses = np.delete(np.abs(self.shown() - wanted), rows, 0).mean(0)
        self.shoot.undo()
        return misses

    def _rendered_with(self) -> Array | float:
        return _chromaticities(self.as_shot) if self.shoot.entries[0].path.suffix == ".jpg" else 0.0


def _chromaticities(lights: Array) -> Array:
    return np.array([light_to_chromaticity(TYPICAL.light(gains_of(x)), TYPICAL) for x in lights])


def _applied(shoot: Shoot) -> Array:
    results = [entry.result for entry in shoot if entry.result]
    return np.array([light_to_chromaticity(x.applied, x.analysis.camera) for x in results])


def _warm_and_pink(wanted: Array) -> Array:
    """A taste: warm throughout, warmer still under lamps, and a little pink."""
    return wanted - (20, -6) - np.maximum(wanted[:, :1] - 200, 0) * (0.25, 0)


def _by_default(days: list[_Day]) -> _Figures:
    wanted = np.concatenate([day.wanted for day in days])
    misses = np.abs(np.concatenate([day.shown() for day in days]) - wanted)
    cameras = np.abs(np.concatenate([day.as_shot for day in days]) - wanted)
    yield "the camera, mired", cameras[:, 0].mean()
    yield "mired", misses[:, 0].mean()
    yield "tint", misses[:, 1].mean()
    yield "mired in warm light", misses[wanted[:, 0] > _WARM, 0].mean()
    yield f"% over {_FAR_OFF:.0f} mired", 100 * (misses[:, 0] > _FAR_OFF).mean()
    yield "% further off than the camera", 100 * (misses[:, 0] > cameras[:, 0] + _HARM).mean()
    flagged = np.array([entry.needs_a_look for day in days for entry in day.shoot])
    yield "% flagged", 100 * flagged.mean()
    worst = size_of(misses) >= np.quantile(size_of(misses), 0.9)
    yield "% of the worst tenth flagged", 100 * flagged[worst].mean()


def _likeness(days: list[_Day]) -> _Figures:
    scatter, scenes, lights, strays = [], 0, 0, 0
    for day in days:
        misses = day.shown() - day.wanted
        light, burst = np.array([(frame.light, frame.burst) for frame in day.frames]).T
        for own in (misses[burst == each] for each in np.flatnonzero(np.bincount(burst) > 1)):
            scatter.append(size_of(own - own.mean(0)).mean())
        scene = np.array([entry.scene for entry in day.shoot])
        scenes, lights = scenes + len(set(scene)), lights + len(set(light))
        strays += len(scene) - sum(np.bincount(light[scene == each]).max() for each in set(scene))
    yield "scenes for each light", scenes / lights
    yield "% in another light's scene", 100 * strays / sum(len(day.frames) for day in days)
    if scatter:
        yield "scatter in a burst, mired", float(np.mean(scatter))


def _after_fixes(days: list[_Day]) -> _Figures:
    random, found = np.random.default_rng(0), defaultdict(list)
    for day in days:
        wanted, count = day.wanted, len(day.frames)
        misses, taste = np.abs(day.shown() - wanted), _warm_and_pink(wanted)
        worst = np.argsort(-misses[:, 0])[:3]
        found["without the worst three"].append(np.delete(misses, worst, 0).mean(0))
        found["the worst three fixed"].append(day.misses_after(worst, wanted, wanted))
        worst = np.argsort(-misses[:, 0])[: round(count / 10)]
        found["without the worst tenth"].append(np.delete(misses, worst, 0).mean(0))
        found["the worst tenth fixed"].append(day.misses_after(worst, wanted, wanted))
        found["a taste, no fix"].append(np.abs(day.shown() - taste).mean(0))
        for rows in (random.permutation(count) for _ in range(_DRAWS)):
            three, tenth = rows[:3], rows[: round(count / 10)]
            found["three fixes"].append(day.misses_after(three, wanted, wanted))
            found["a tenth fixed"].append(day.misses_after(tenth, wanted, wanted))
            dress = wanted - (35, 8)
            found["one pick on a bluish dress"].append(day.misses_after(rows[:1], dress, wanted))
            found["a taste, three fixes"].append(day.misses_after(three, taste, taste))
            found["a taste, a tenth fixed"].append(day.misses_after(tenth, taste, taste))
    for case, draws in found.items():
        mired, tint = np.mean(draws, 0)
        yield f"{case}, mired", mired
        if case in ("three fixes", "a tenth fixed"):
            yield f"{case}, tint", tint


def _with_looks(days: list[_Day]) -> _Figures:
    """Each half of the days is scored with a look from the other half."""
    random, found = np.random.default_rng(0), defaultdict(list)
    for shown, unseen in ((days[::2], days[1::2]), (days[1::2], days[::2])) * 3:
        for case, taste in (("a look", np.asarray), ("a taste, with its look", _warm_and_pink)):
            examples = []
            for day in shown:
                rows = random.permutation(len(day.frames))[: _LEARNED_FROM // len(shown)]
                day.fix(rows.tolist(), taste(day.wanted))
                examples += learning.candidates(day.shoot)
                day.shoot.undo()
            look = learning.learn(LearnedLook(case), examples)[0].look
            for day in unseen:
                day.shoot.make(changes.set_look(day.shoot.entries, look))
                found[case].append(np.abs(day.shown() - taste(day.wanted))[:, 0].mean())
                day.shoot.undo()
    yield from ((f"{case}, mired", float(np.mean(own))) for case, own in found.items())


class _Study:
    def __init__(self, folder: Path, analyser: Analyser, weights: Sequence[Path]) -> None:
        self._folder, self._analyser, self._weights = folder, analyser, weights

    def days(self, stock: Stock, pace: str, first_seed: int) -> dict[str, list[_Day]]:
        found, (days, count, seconds_apart) = defaultdict(list), PACES[pace]
        for seed in range(first_seed, first_seed + days):
            frames = list(make_day(stock, seed, count, seconds_apart))
            for kind, write, suffix in (("RAW", write_raw, "dng"), ("JPEG", write_jpeg, "jpg")):
                folder = self._folder / f"{kind} {seed}"
                paths = [
                    write(folder / f"{index:03}.{suffix}", each.sensed, each.as_shot, each.exposure)
                    for index, each in enumerate(frames)
                ]
                without_pixels = [each._replace(sensed=np.empty(0)) for each in frames]
                found[kind].append(_Day(self._open(paths), without_pixels))
        return found

    def studio(self, groups: dict[str, list[Path]]) -> Iterator[tuple[str, str, float]]:
        """Each portrait is balanced alone, before each backdrop. The camera's balance is right."""
        random, paths, cases = np.random.default_rng(0), list[Path](), []
        for group, portraits in groups.items():
            for portrait in portraits[:_SITTERS_IN_A_GROUP]:
                picture, opacity = Sitter.of_portrait(portrait).placed(0.9, 0.5)
                for name, colour in BACKDROPS.items():
                    scene = opacity * picture + (1 - opacity) * backdrop(colour, random)
                    sensed = 0.7 * scene * gains_of(_STUDIO_LIGHT)
                    path = self._folder / f"studio/{len(paths)}.dng"
                    paths.append(write_raw(path, sensed, _STUDIO_LIGHT, Exposure(None)))
                    cases.append((f"a {name} backdrop", group))
        shoot = self._open(paths)
        natural = _applied(shoot)
        skins = [entry.skin.colour if entry.skin else (np.nan, np.nan) for entry in shoot]
        yield "portraits", "% with lifeless skin", 100 * (lifelessness(skins - natural) >= 1).mean()
        misses = np.abs(chromaticity_to_mired(natural) - _STUDIO_LIGHT) * (1, MIRED_PER_TINT)
        yield "portraits", "mired", misses[:, 0].mean()
        shoot.make(changes.set_look(shoot.entries, NEUTRAL))
        steps = (chromaticity_to_mired(natural) - chromaticity_to_mired(_applied(shoot)))[:, 0]
        for names in np.transpose(cases):
            for name in dict.fromkeys(names.tolist()):
                yield name, "mired from Neutral to Natural", steps[names == name].mean()

    def _open(self, paths: list[Path]) -> Shoot:
        photos, lent = list(map(PhotoFile, paths)), self._analyser
        return open_shoot(photos, "", self._weights, print, edits=False, lent=lent).wait()


def score_shoots(
    folders: Sequence[Path],
    labelled: Sequence[Labelled],
    split: Split,
    device: str,
    weights: Sequence[Path],
) -> Report:
    portraits = [folder for folder in folders if (folder / "groups.csv").exists()]
    stock = Stock.load([folder for folder in folders if folder not in portraits], labelled, split)
    report, analyser = Report(["photos", "figure", "value"]), Analyser(device)
    try:
        with TemporaryDirectory() as folder:
            study = _Study(Path(folder), analyser, weights)
            for index, pace in enumerate(PACES):
                for kind, days in study.days(
                    stock, pace, 100 * index + 50 * (split == "test")
                ).items():
                    for score in (_by_default, _likeness, _after_fixes, _with_looks):
                        report.rows += [
                            [f"{kind}, {pace}", name, float(x)] for name, x in score(days)
                        ]
            for each in portraits:
                report.rows += [[*row, float(x)] for *row, x in study.studio(by_group(each, split))]
    finally:
        analyser.close(wait=True)
    return report
