"""Opens a shoot for a command or a script, and turns their options into changes to it."""

import os
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from numbers import Real
from pathlib import Path
from typing import Literal

from wbapp.colour.lights import Light
from wbapp.colour.temperature import light_to_mired
from wbapp.edits.store import EditStore
from wbapp.errors import StoreError, UserError, describe
from wbapp.estimators.methods import DEFAULT_METHOD, METHODS, check_method, methods_that
from wbapp.networks.catalogue import Weights
from wbapp.photos.masks import OwnMask
from wbapp.settings import Settings
from wbapp.shoot import changes, mixing
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.look_files import find_look
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.shoot import Shoot
from wbapp.system.words import counted
from wbapp.workers.analyser import Analyser

Tell = Callable[[str], None]


@dataclass(frozen=True)
class Options:
    """None leaves each photo as it is. A light that the user set or accepted always stays."""

    method: str | None = None
    mask: Path | None = None
    look: str | Path | None = None
    mixed: str | None = None
    series: bool = False
    smooth: int | None = None
    light: Sequence[float] | None = None
    match: Path | None = None
    strength: float | None = None
    warmth: float | None = None
    gamma: bool = False
    exposure: float | Literal["auto", "match"] | None = None
    sharpen: bool | None = None
    denoise: bool | None = None

    def __post_init__(self) -> None:
        method = METHODS[check_method(self.method or DEFAULT_METHOD)]
        if sum(map(bool, (self.light is not None, self.match, self.series, self.smooth))) > 1:
            raise UserError("choose one of --light, --match, --series and --smooth")
        if self.mask and not method.uses_mask:
            raise UserError(f"--mask needs --method {methods_that(lambda each: each.uses_mask)}")
        if self.series and not method.has_clusters:
            able = methods_that(lambda each: each.has_clusters)
            raise UserError(f"--series pools probabilities, so it needs --method {able}")
        stops = self.exposure
        if stops not in (None, "auto", "match") and not (
            isinstance(stops, Real) and -5 <= stops <= 5
        ):
            raise UserError("--exposure takes auto, match, or stops from -5 to 5")
        if self.light is not None:
            changes.check_rgb(self.light, "--light")


def open_shoot(
    photos: Sequence[PhotoFile],
    device: str,
    weights: Sequence[Path],
    tell: Tell,
    *,
    edits: bool,
    saves: bool = False,
    lent: Analyser | None = None,
) -> Shoot:
    """With `edits`, it is the shoot as the window shows it, own weights and all."""
    chosen = Settings.load().own_weights(tell) if edits and not weights else Weights(weights)
    store = EditStore(tell) if edits else None
    shoot = Shoot(photos, Scheduler(lent or Analyser(device, tell)), chosen, store, saves=saves)
    if not lent:
        weakref.finalize(shoot, shoot.analyser.close).atexit = False
    check_edits(shoot)
    return shoot


def check_edits(shoot: Shoot) -> None:
    """Nothing is to be delivered without the user's fixes, over the files that carried them."""
    if shoot.trouble:
        raise StoreError(shoot.trouble[0])


def apply_options(
    shoot: Shoot, options: Options, tell: Tell, estimate: Callable[[Shoot], object] = Shoot.wait
) -> None:
    """Estimate the shoot as the options say. A photo that cannot take one gets an error."""
    reference = _reference(shoot, Path(options.match), options) if options.match else None
    _choose_method(shoot, options)
    estimate(shoot)
    check_edits(shoot)
    free = [entry for entry in shoot if entry.analysis and not entry.decision.fix]
    kept = {entry: entry.decision for entry in free}
    if options.light is not None:
        _give_light(shoot, free, options.light)
    elif reference:
        _match(shoot, free, reference)
    # Setting a light in the window clears these two. Here they are laid over it.
    for name in ("strength", "warmth"):
        given = getattr(options, name)
        by_amount = defaultdict(list)
        for entry in free:
            by_amount[getattr(kept[entry], name) if given is None else given].append(entry)
        for amount, alike in by_amount.items():
            shoot.make(changes.adjust(alike, own=False, **{name: amount}))
    if options.gamma:
        shoot.make(changes.apply_gamma(free, True))
    _tone(shoot, options)
    fixed = sum(bool(entry.analysis) for entry in shoot) - sum(bool(each.analysis) for each in free)
    if fixed and replace(options, exposure=None, sharpen=None, denoise=None) != Options():
        tell(f"The options pass over {counted(fixed)} whose balance you set or accepted.")


def _tone(shoot: Shoot, options: Options) -> None:
    """These have nothing to do with the light, so they reach edited photos too."""
    if (exposure := options.exposure) is not None:
        ways = {"auto_exposure": exposure == "auto", "match_exposure": exposure == "match"}
        shoot.make(changes.switch(shoot.entries, **ways))
        stops = 0.0 if isinstance(exposure, str) else exposure
        shoot.make(changes.adjust(shoot.entries, own=False, exposure=stops))
    for name, wanted in (("sharpen", options.sharpen), ("denoise", options.denoise)):
        if wanted is not None:
            shoot.make(changes.switch(shoot.entries, **{name: wanted}))


def _choose_method(shoot: Shoot, options: Options) -> None:
    entries = shoot.entries
    if options.look:
        shoot.make(changes.set_look(entries, find_look(str(options.look))))
    if options.mixed and options.light is None:
        shoot.make(mixing.set_mode([e for e in entries if not e.decision.fix], str(options.mixed)))
    if options.light is not None:  # No estimate is needed, so torch need not load.
        blind = next(name for name, each in METHODS.items() if not each.reads_pixels)
        shoot.make(changes.set_method(entries, blind))
    elif options.method:
        shoot.make(changes.set_method(entries, options.method))
    if options.mask and options.light is None:
        packed = cache(OwnMask.read)
        mask = Path(options.mask)
        for entry in entries:
            try:
                file = mask / f"{entry.path.stem}.png" if mask.is_dir() else mask
                shoot.make(changes.set_mask([entry], packed(file)))
            except UserError as error:
                shoot.refuse({entry: error})
    if options.series:
        shoot.make(changes.set_series(entries, True))
    if options.smooth:
        shoot.make(changes.set_smoothing(entries, options.smooth))
    # The rest of the folder is treated alike, so that a photo is the same with it and without.
    given = [name for name in ("look", "method", "series", "smooth") if getattr(options, name)]
    alike = {name: getattr(entry.decision, name) for entry in entries[:1] for name in given}
    shoot.options_for_context = alike if options.light is None else None


def _reference(shoot: Shoot, path: Path, options: Options) -> Entry:
    real = os.path.realpath(path)
    if entry := next((each for each in shoot if os.path.realpath(each.path) == real), None):
        return entry  # With the evidence of its scene, as it is itself exported.
    own = Shoot([PhotoFile(path)], shoot.scheduler, shoot.weights, shoot.store, saves=False)
    _choose_method(own, replace(options, match=None))
    check_edits(own.wait())
    return own.entries[0]


def _match(shoot: Shoot, entries: list[Entry], reference: Entry) -> None:
    if reference.error:
        raise UserError(f"{reference.path}: {describe(reference.error)}")
    edit = reference.edit
    assert reference.analysis and edit
    coloured = [entry for entry in entries if entry.analysis and not entry.analysis.estimate.note]
    shoot.refuse(shoot.make(mixing.match(coloured, reference.analysis, edit)).refused)


def _give_light(shoot: Shoot, entries: list[Entry], rgb: Sequence[float]) -> None:
    """Three numbers are camera RGB or a cast, never both. Where both are present, one must fail."""
    lights: dict[Entry, Light] = {}
    oddness: dict[type[Light], float] = {}
    for entry in entries:
        assert entry.analysis
        camera = entry.analysis.camera
        lights[entry] = light = camera.light(rgb)
        # Read as the wrong kind, a light is far greener or pinker than any lamp.
        tint = abs(light_to_mired(light, camera)[1])
        oddness[camera.light] = min(tint, oddness.get(camera.light, tint))
    meant = min(oddness, key=oddness.__getitem__, default=None)
    fitting = {entry: light for entry, light in lights.items() if type(light) is meant}
    shoot.make(changes.set_own_lights("Light", fitting))
    for entry in lights.keys() - fitting.keys():
        assert entry.analysis
        others = "rendered photos" if entry.analysis.camera.is_sensor else "RAW files"
        cause = f"--light fits the {others} here and would ruin this photo; give it one of its own"
        shoot.refuse({entry: UserError(cause)})
