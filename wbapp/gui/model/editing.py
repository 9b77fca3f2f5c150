"""Carries what the user does to the shoot, for the photos that it is meant to reach."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from wbapp.colour.lights import Light
from wbapp.colour.temperature import light_to_mired, mired_to_light
from wbapp.gui.model.workspace import Workspace
from wbapp.networks.catalogue import Weights
from wbapp.photos.masks import OwnMask
from wbapp.photos.photo import Photo
from wbapp.rendering.edit import Edit
from wbapp.resolving.decision import Origin, Reach
from wbapp.resolving.look import MOOD, NEUTRAL, Look
from wbapp.shoot import changes, mixing, review
from wbapp.shoot.changes import Change, Changed
from wbapp.shoot.entry import Entry

_TIME_LAPSE_FRAMES = 15


class Editing(QObject):
    changed = Signal()
    reported = Signal(object)
    """What a change came to."""
    weights_changed = Signal()
    looks_changed = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._usual_reach = Reach.shoot
        self.looks: list[Look] = [NEUTRAL, MOOD]
        self.trial: Light | None = None
        """A light that is shown while the pointer rests on it, and is not kept."""
        self.pointed: int | None = None
        """The light whose reach is shown, while the pointer rests on it."""
        self._chosen: int | None = None
        workspace.opened.connect(self._start_afresh)
        workspace.shown.connect(self._leave_photo)

    @property
    def edit(self) -> Edit | None:
        return self._workspace.current.edit if self._workspace.current else None

    @property
    def lights(self) -> list[Light]:
        """Those of the photo on screen, however far they are evened out."""
        entry, edit = self._workspace.current, self.edit
        if not (entry and entry.analysis and edit):
            return []
        return replace(edit, evenness=1.0).lights(entry.analysis.before, entry.analysis.camera)

    @property
    def chosen(self) -> int:
        """Which of them the controls act on."""
        entry = self._workspace.current
        if not (entry and (mixture := entry.mixture)):
            return 0
        if self._chosen is None or self._chosen >= len(mixture.offsets):
            return mixture.main
        return self._chosen

    @property
    def light(self) -> Light | None:
        return lights[self.chosen] if (lights := self.lights) else None

    @property
    def fix_reach(self) -> Reach:
        """What setting the light of the photo on screen would reach."""
        entry = self._workspace.current
        fix = entry.decision.fix if entry and not entry.decision.accepted else None
        return (
            fix.reach
            if fix and fix.reach not in (Reach.measured, Reach.kept)
            else self._usual_reach
        )

    def edit_with(self, light: Light) -> Edit | None:
        """Return what choosing this light would give."""
        entry, edit = self._workspace.current, self.edit
        if not (entry and entry.analysis and edit):
            return None
        return mixing.with_light(edit, entry.analysis, self.chosen, light)

    def choose_light(self, index: int) -> None:
        self._chosen = index
        self._workspace.shoot.history.end_gesture()
        self.changed.emit()

    def point_at_light(self, index: int | None) -> None:
        if index != self.pointed:
            self.pointed = index
            self.changed.emit()

    def set_mixed(self, mode: str) -> None:
        self._make(mixing.set_mode(self._workspace.selected(), mode))

    def pick(self, grey: Light, spot: mixing.Spot, green: float) -> None:
        if (entry := self._workspace.current) and entry.analysis:
            light = mixing.light_for_grey(entry, self.chosen, grey, spot, green)
            self.set_light(light, origin=Origin.picked)

    def pick_skin(self, patch: Photo) -> None:
        if (entry := self._workspace.current) and entry.analysis:
            self.set_light(mixing.light_for_skin(entry, self.chosen, patch), origin=Origin.skin)

    def add_light(self, light: Light, spot: mixing.Spot) -> None:
        if entry := self._workspace.current:
            change = mixing.add_light(entry, light, spot)
            self._chosen = len(self.lights)
            self._make(change)

    def remove_light(self) -> None:
        if entry := self._workspace.current:
            change, self._chosen = mixing.remove_light(entry, self.chosen), None
            self._make(change)

    def paint(self, spot: mixing.Spot, radii: mixing.Spot, green: float, stroke: int) -> None:
        if entry := self._workspace.current:
            self._chosen = self.chosen  # Or another would take its place as the largest.
            self._make(mixing.paint(entry, self.chosen, spot, radii, green), ("brush", stroke))

    def set_light(self, light: Light, gesture: object = None, origin: Origin = Origin.set) -> None:
        """Changes with the same `gesture`, such as one drag, are undone together."""
        entry = self._workspace.current
        if entry and entry.analysis:
            selected = self._workspace.selected()
            reach = self.fix_reach
            change = changes.set_light(selected, light, entry.analysis, origin, reach)
            if entry.mixture and (edit := self.edit_with(light)):
                others = [each for each in selected if each not in entry.with_jpeg]
                change = mixing.set_light(entry, self.chosen, light, origin, reach)
                change.decisions.update(mixing.match(others, entry.analysis, edit).decisions)
            self._make(change, gesture)

    def nudge(self, mired: float, tint: float) -> None:
        """Make the photo so much warmer and pinker. A run of nudges is undone together."""
        entry, light = self._workspace.current, self.light
        if entry and entry.analysis and light:
            camera = entry.analysis.camera
            own_mired, own_tint = light_to_mired(light, camera)
            self.set_light(mired_to_light(own_mired - mired, own_tint + tint, camera), "nudge")

    def set_reach(self, reach: Reach) -> None:
        """For this photo's fix, and for the next ones."""
        if reach is not Reach.measured:
            self._usual_reach = reach
        if (entry := self._workspace.current) and entry.decision.fix:
            self._make(changes.set_reach(entry, reach))
        else:
            self.changed.emit()

    def use_chart(self, entry: Entry, light: Light) -> None:
        self._make(changes.use_chart(entry, light))

    def offer_looks(self, looks: list[Look]) -> None:
        learned = {look.name: look for look in (*self.looks[2:], *looks)}
        self.looks = [NEUTRAL, MOOD, *learned.values()]
        self.looks_changed.emit()

    def set_look(self, look: Look | None) -> None:
        self._make(changes.set_look(self._workspace.selected(), look))

    def split_scene(self) -> None:
        if entry := self._workspace.current:
            self._make(changes.split_scene(self._workspace.shoot.scene_of(entry), entry))

    def merge_scenes(self) -> None:
        self._make(changes.merge_scenes(self._in_selected_scenes()))

    def release_scenes(self) -> None:
        self._make(changes.release_scenes(self._in_selected_scenes()))

    def sync(self, source: Entry) -> None:
        """Make the selected photos' surfaces look as they do in this one."""
        if source.analysis and (edit := source.edit):
            others = [each for each in self._workspace.selected() if each not in source.with_jpeg]
            self._make(mixing.match(others, source.analysis, edit))

    def _in_selected_scenes(self) -> list[Entry]:
        shoot = self._workspace.shoot
        scenes = {entry.scene: entry for entry in self._workspace.selected() if entry.scene}
        return [each for entry in scenes.values() for each in shoot.scene_of(entry)]

    def use_as_shot(self) -> None:
        own = {each: each.analysis.before for each in self._workspace.selected() if each.analysis}
        self._make(changes.set_own_lights("As shot", own))

    def adjust(self, gesture: object = None, **amounts: float) -> None:
        self._make(changes.adjust(self._workspace.selected(), own=True, **amounts), gesture)

    def expose(self, stops: float, gesture: object = None) -> None:
        """The photos get these very stops, in place of those that Match EV gave them."""
        change = changes.adjust(self._workspace.selected(), exposure=stops)
        for entry, decision in change.decisions.items():
            if decision.match_exposure:
                change.decisions[entry] = replace(decision, match_exposure=False)
        self._make(change, gesture)

    def use_for_all(self, *, tone: bool) -> None:
        if source := self._workspace.current:
            own = [] if source.decision.fix and not tone else source.with_jpeg
            entries = self._workspace.shoot.widened(own, tone=tone)
            self._make(changes.use_for_all(entries, source, tone=tone))

    def keep(self, entry: Entry) -> None:
        self._make(review.keep(entry))

    def switch(self, **switches: bool) -> None:
        self._make(changes.switch(self._workspace.selected(), **switches))

    def apply_gamma(self, wanted: bool) -> None:
        self._make(changes.apply_gamma(self._workspace.selected(), wanted))

    def set_method(self, method: str) -> None:
        self._make(changes.set_method(self._workspace.selected(), method))

    def set_mask(self, entry: Entry, mask: OwnMask) -> None:
        self._make(changes.set_mask([entry], mask))

    def set_series(self, wanted: bool) -> None:
        if self._reaches_several(wanted):
            self._make(changes.set_series(self._workspace.selected(), wanted))

    def set_smoothing(self, wanted: bool) -> None:
        if self._reaches_several(wanted):
            self._make(
                changes.set_smoothing(
                    self._workspace.selected(), _TIME_LAPSE_FRAMES if wanted else 0
                )
            )

    def use_weights(self, weights: Weights) -> None:
        self._tell(self._workspace.shoot.use_weights(weights))
        self.weights_changed.emit()

    def try_light(self, light: Light | None) -> None:
        if light != self.trial:
            self.trial = light
            self.changed.emit()

    def reset(self) -> None:
        self._make(changes.reset(self._workspace.selected()))

    def reset_balance(self) -> None:
        self._make(changes.reset_balance(self._workspace.selected()))

    def forget_culled(self) -> None:
        self._make(changes.forget_fixes(self._workspace.shoot.culled))

    def accept(self) -> None:
        """Fix the selected photos as they look now, and move on."""
        selected = self._workspace.selected()
        self._make(changes.accept(selected))
        if len(self._workspace.selection) <= 1:
            self._workspace.step(1)

    def undo(self) -> None:
        self._travel(backwards=True)

    def redo(self) -> None:
        self._travel(backwards=False)

    def _reaches_several(self, turning_on: bool) -> bool:
        if turning_on and len(self._workspace.selected()) < 2:
            self._workspace.said.emit(
                "Select the photos that belong together first: Ctrl+A takes all."
            )
            return False
        return True

    def _travel(self, *, backwards: bool) -> None:
        workspace = self._workspace
        weights = workspace.shoot.weights
        if changed := workspace.shoot.undo() if backwards else workspace.shoot.redo():
            if changed.entries and workspace.current not in (*changed.entries, *changed.followed):
                workspace.show(changed.entries[0].raw or changed.entries[0])
            self._tell(changed)
            if weights is not workspace.shoot.weights:
                self.weights_changed.emit()

    def _make(self, change: Change, gesture: object = None) -> None:
        self._tell(self._workspace.shoot.make(change, gesture))

    def _tell(self, changed: Changed) -> None:
        self.trial = None
        self._workspace.catch_up()
        self.changed.emit()
        self.reported.emit(changed)

    def _leave_photo(self) -> None:
        self.trial = self.pointed = self._chosen = None

    def _start_afresh(self) -> None:
        self._usual_reach = Reach.shoot
