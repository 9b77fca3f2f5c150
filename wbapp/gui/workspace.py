"""The open shoot: its photos, their estimates, and which one is on screen."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from wbapp.colour.spaces import Array
from wbapp.errors import UserError
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD, METHODS, Estimators
from wbapp.gui.entry import Entry
from wbapp.gui.loader import Loaded, Loader
from wbapp.gui.preferences import Preferences
from wbapp.gui.survey import Survey
from wbapp.gui.workers import Courier, Latest
from wbapp.shoot.batch import Request
from wbapp.shoot.finding import Search, find_photos
from wbapp.shoot.network_thread import NetworkThread
from wbapp.shoot.reading import Reading, Taste
from wbapp.shoot.store import EditStore, Saved


class Workspace(QObject):
    opened = Signal()
    reordered = Signal()
    shown = Signal()
    """Another photo is on screen, or its picture has arrived."""
    estimated = Signal(object)
    """The entry that has news, or None for all."""
    selection_changed = Signal()
    said = Signal(str)

    def __init__(
        self, preferences: Preferences, device: str, weights: Sequence[Path], preview_side: int
    ) -> None:
        super().__init__()
        self.preferences, self.store = preferences, EditStore()
        self.method = preferences.method if preferences.method in METHODS else DEFAULT_METHOD
        self.entries: list[Entry] = []
        self.selection: set[Entry] = set()
        self.current: Entry | None = None
        self.loaded: Loaded | None = None
        self.opinions: dict[str, Estimate] = {}
        """What each method that has been asked makes of the photo on screen."""
        self.compare_methods = self.by_doubt = False
        self.stored_taste: Taste | None = None
        """The strength and warmth that this shoot was last given."""
        self._in_order: list[Entry] = []
        self._own_masks: dict[Path, Array] = {}
        self._device, self._courier = device, Courier()
        self._finder = Latest("find", self.said.emit)
        self.survey = Survey(self._surveyed, self.said.emit)
        self.loader = Loader(preview_side, self.said.emit)
        self.loader.start()
        self.network = self._start_network(weights)

    def close(self) -> None:
        self._courier.close()
        self._finder.close()
        self.survey.close()
        self.loader.close()
        self.network.close()

    def open(self, paths: Sequence[Path]) -> None:
        recursive = self.preferences.subfolders

        def find() -> tuple[Search, dict[Path, Saved], dict[Path, Taste]]:
            absolute = [path.absolute() for path in paths]
            search = find_photos(absolute, recursive=recursive)
            if not search.photos:  # A memory card keeps its photos two folders down.
                search = find_photos(absolute, recursive=True)
            try:
                found = [each.path for each in search.photos]
                return search, self.store.load(found), self.store.load_tastes(found)
            except UserError as error:
                self._courier.post(self.said.emit, str(error))
                return search, {}, {}

        self._finder.drop()
        self._finder.submit(find, lambda found: self._opened(paths, *found))

    def _opened(
        self,
        paths: Sequence[Path],
        search: Search,
        saved: dict[Path, Saved],
        tastes: dict[Path, Taste],
    ) -> None:
        for path, cause in search.failures[:1]:
            self.said.emit(f"{path}: {cause}")
        if not search.photos:
            return
        self.preferences.remember(paths[0])
        self._in_order = [Entry(each, saved.get(each.path, Saved())) for each in search.photos]
        self.entries, self.current, self.selection = list(self._in_order), None, set()
        self.stored_taste = next(iter(tastes.values()), None)
        self.loader.forget()
        self.opened.emit()
        self.survey.reset(self._in_order)
        self.show(self.entries[0])

    def show(self, entry: Entry, *, select: bool = True) -> None:
        if entry is not self.current:
            self.current, self.loaded, self.opinions = entry, None, {}
            self.loader.load(entry.path, partial(self._arrived, entry))
            if not self.loaded:
                self.shown.emit()
        if select:
            self.select({entry})

    def step(self, by: int) -> None:
        if self.current:
            index = self.entries.index(self.current) + by
            self.show(self.entries[max(min(index, len(self.entries) - 1), 0)])

    def next_doubtful(self) -> None:
        after = self.entries.index(self.current) + 1 if self.current else 0
        around = self.entries[after:] + self.entries[:after]
        if found := next((entry for entry in around if entry.needs_a_look), None):
            self.show(found)
        else:
            self.said.emit("No photo is waiting for a look.")

    def select(self, entries: set[Entry]) -> None:
        self.selection = entries
        self.selection_changed.emit()

    def selected(self) -> list[Entry]:
        chosen = [entry for entry in self.entries if entry in self.selection]
        return chosen or ([self.current] if self.current else [])

    def sort_by_doubt(self, wanted: bool) -> None:
        def doubt(entry: Entry) -> tuple[bool, float]:
            return entry.needs_a_look, entry.reading.doubt if entry.reading else -1

        self.by_doubt = wanted
        self.entries = sorted(self._in_order, key=doubt, reverse=True) if wanted else self._in_order
        self.reordered.emit()

    def set_method(self, method: str) -> None:
        self.method = self.preferences.method = method
        self._estimate_again()

    def set_weights(self, weights: Sequence[Path]) -> None:
        self.network.close()
        self.network, self.opinions = self._start_network(weights), {}
        self._estimate_again()

    def set_own_mask(self, mask: Array) -> None:
        if self.current:
            self._own_masks[self.current.path] = mask
            self.opinions.pop("semantic", None)
            self.set_method("semantic")

    def set_comparing(self, wanted: bool) -> None:
        self.compare_methods = wanted
        self._ask_opinions()
        self.estimated.emit(self.current)

    def _start_network(self, weights: Sequence[Path]) -> NetworkThread:
        tell = partial(self._courier.post, self.said.emit)
        return NetworkThread(Estimators(self._device, weights, tell, threads=1))

    def _arrived(self, entry: Entry, loaded: Loaded | str) -> None:
        if isinstance(loaded, str):
            entry.error = loaded
        else:
            self.loaded, entry.error, entry.thumbnail = loaded, None, loaded.glance.thumbnail
            self._ask_opinions()
        self.shown.emit()
        self._begin_survey()  # Only now, so that the first picture comes first.
        index = self.entries.index(entry)
        near = (index + 1, index + 2, index - 1)
        self.loader.prefetch([self.entries[i].path for i in near if 0 <= i < len(self.entries)])

    def _ask_opinions(self) -> None:
        if not (self.current and self.loaded):
            return
        entry, glance, network = self.current, self.loaded.glance, self.network
        sample = replace(glance.sample, mask=self._own_masks.get(entry.path))

        def heard(method: str, estimate: Estimate) -> None:
            if network is not self.network:
                return
            if entry is self.current:
                self.opinions[method] = estimate
            if method == self.method:
                entry.record(Reading.of(entry.path, glance, estimate))
            self.estimated.emit(entry)

        def failed(method: str, cause: str) -> None:
            self.said.emit(cause)
            heard(method, Estimate(sample.before, note="The light could not be estimated"))

        if entry.alone and self.method != "semantic":  # Whose masks are not kept.
            self.opinions.setdefault(self.method, entry.alone.estimate)
        # The classifier is always asked, since the plot shows its clusters. Last in is first out.
        others = [name for name in METHODS if self.compare_methods and name != "as-shot"]
        for method in reversed(dict.fromkeys([self.method, DEFAULT_METHOD, *others])):
            if method not in self.opinions:
                answer = network.submit(method, sample, urgent=True)
                self._courier.when_done(answer, partial(heard, method), partial(failed, method))
            elif method == self.method:
                heard(method, self.opinions[method])

    def _estimate_again(self) -> None:
        for entry in self.entries:
            entry.alone = entry.in_series = entry.error = None
        self.survey.reset(self._in_order)
        self._begin_survey()
        if self.current:
            self.loader.load(self.current.path, partial(self._arrived, self.current))
        self.estimated.emit(None)

    def _begin_survey(self) -> None:
        self.survey.begin(self.network, Request(self.method, mask_of=dict(self._own_masks).get))

    def _surveyed(self, entry: Entry | None) -> None:
        if entry is None and self.by_doubt:
            self.sort_by_doubt(True)
        self.estimated.emit(entry)
