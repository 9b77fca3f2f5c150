"""The open shoot, which of its photos is on screen, and which are selected."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from wbapp.edits.store import EditStore
from wbapp.errors import WeightsError, describe
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD, METHODS, Method
from wbapp.gui.model.arrangement import Arrangement
from wbapp.gui.model.loader import Loaded, Loader
from wbapp.gui.model.names import telling_starts
from wbapp.gui.threads import Courier, Latest
from wbapp.networks.catalogue import Weights
from wbapp.photos.photo import Photo
from wbapp.resolving.analysis import Analysis
from wbapp.settings import Settings
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import Search, find_photos
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.shoot import Listener, Shoot
from wbapp.system.words import counted
from wbapp.workers.analyser import Analyser, Request
from wbapp.workers.decoder import Decoder

_MILLISECONDS_BETWEEN_CHECKS_OF_THE_FILE = 1500


class Workspace(QObject):
    found = Signal(object)
    """The photos about to be opened, the one to show first, or none if that came to nothing."""
    opened = Signal()
    reordered = Signal()
    shown = Signal()
    """Another photo is on screen, or its picture has arrived."""
    estimated = Signal(object)
    """An entry that has news, or None for all."""
    selection_changed = Signal()
    grouped = Signal()
    """All photos are read, and in their scenes."""
    said = Signal(str)

    def __init__(
        self, settings: Settings, device: str, weights: Weights, decoder: Decoder, preview_side: int
    ) -> None:
        super().__init__()
        self.settings, self._courier = settings, Courier()
        tell = partial(self._courier.post, self.said.emit)
        self.analyser, self.store = Analyser(device, tell), EditStore(tell)
        self.scheduler = self.new_scheduler()
        self.shoot = Shoot([], self.scheduler, weights)
        self.entries: list[Entry] = []
        """The shoot's photos in the order in which they are shown."""
        self.selection: set[Entry] = set()
        self.current: Entry | None = None
        self.loaded: Loaded | None = None
        self.glimpse: Photo | None = None
        """A thumbnail or the camera's own preview of the photo on screen, until it is loaded."""
        self.name_starts: dict[str, int] = {}
        self.opinions: dict[str, Estimate] = {}
        """What each method that has been asked makes of the photo on screen."""
        self.compare_methods, self.arrangement = False, Arrangement()
        self._trouble_told: list[str] = []
        self._is_watching = False
        self._showing: Request | None = None
        self._finder = Latest("find", self._not_opened)
        self.loader = Loader(self.analyser, decoder, preview_side, self.said.emit)
        self._watching = QTimer(self, interval=_MILLISECONDS_BETWEEN_CHECKS_OF_THE_FILE)
        self._watching.timeout.connect(self._watch_current)
        self._watching.start()

    @property
    def waiting(self) -> int:
        """How many photos have yet to be estimated."""
        return self.shoot.waiting

    @property
    def is_settled(self) -> bool:
        """Every photo's result is final, until the user or the disk changes something."""
        return not (self.shoot.waiting or self.shoot.is_busy)

    @property
    def method(self) -> Method:
        """That of the photo on screen."""
        return METHODS[self.current.decision.method if self.current else DEFAULT_METHOD]

    @property
    def own_opinion(self) -> Estimate | None:
        return self.opinions.get(self.current.decision.method) if self.current else None

    def new_scheduler(self) -> Scheduler:
        return Scheduler(
            self.analyser, self._courier.post, partial(self._courier.post, self.said.emit)
        )

    def close(self) -> None:
        self._watching.stop()
        for part in (self._courier, self._finder, self.scheduler):
            part.close()
        self.loader.close()
        self.analyser.close()

    def open(self, paths: Sequence[Path], *, recursive: bool | None = None, at: str = "") -> None:
        absolute, weights = [path.absolute() for path in paths], self.shoot.weights
        deep = self.settings.subfolders if recursive is None else recursive

        def find() -> tuple[Search, Shoot]:
            search = find_photos(absolute, recursive=deep)
            if not search.photos:  # A memory card keeps its photos two folders down.
                search = find_photos(absolute, recursive=True)
            in_turn = sorted(search.photos, key=lambda each: str(each.path) != at)
            self._courier.post(self.found.emit, in_turn)
            shoot = Shoot(search.photos, self.scheduler, weights, self.store)
            shoot.take_known()
            return search, shoot

        def then(found: tuple[Search, Shoot]) -> None:
            self._report(found[0])
            if found[1].entries:
                self.settings.remember(absolute[0])
                self.settings.last_paths = [str(path) for path in absolute]
                self.settings.last_subfolders = deep
                self._adopt(found[1], Path(at))

        self._finder.drop()
        self._finder.submit(find, then)

    def reopen(self) -> bool:
        """Go back to where the window was left, if anything of that is still there."""
        settings = self.settings
        paths = [Path(name) for name in settings.last_paths if os.path.exists(name)]
        if paths:
            self.open(paths, recursive=settings.last_subfolders, at=settings.last_photo)
        return bool(paths)

    def show(self, entry: Entry, *, select: bool = True) -> None:
        if entry is not self.current:
            self.current, self.settings.last_photo = entry, str(entry.path)
            self.shoot.history.end_gesture()
            self._load_current()
            self._watch_current()
        if select:
            self.select({entry})

    def step(self, by: int) -> None:
        if self.entries:
            index = self.entries.index(self.current) + by if self.current in self.entries else 0
            self.show(self.entries[max(min(index, len(self.entries) - 1), 0)])

    def select(self, entries: set[Entry]) -> None:
        self.selection = entries
        self.shoot.history.end_gesture()
        self.selection_changed.emit()

    def selected(self) -> list[Entry]:
        """A RAW brings the JPEG behind it along."""
        chosen = [entry for entry in self.entries if entry in self.selection]
        chosen = chosen or ([self.current] if self.current else [])
        return [each for entry in chosen for each in entry.with_jpeg]

    def select_scene(self) -> None:
        scenes = {entry.scene for entry in self.selected()} - {0}
        self.select(self.selection | {entry for entry in self.entries if entry.scene in scenes})

    def sort_by_doubt(self, wanted: bool) -> None:
        self.arrange(replace(self.arrangement, by_doubt=wanted))

    def arrange(self, arrangement: Arrangement) -> None:
        """A photo that an edit takes out of a filter stays in view until this is next called."""
        self.arrangement = arrangement
        self.entries = arrangement.of(self.shoot)
        self.selection = self.selection.intersection(self.entries)
        self.reordered.emit()
        if self.entries and self.current and self.current not in self.entries:
            raw = self.current.raw
            self.show(raw if raw and raw in self.entries else self.entries[0])

    def set_comparing(self, wanted: bool) -> None:
        self.compare_methods = wanted
        self._ask_opinions()
        self.estimated.emit(self.current)

    def catch_up(self) -> None:
        """Start on whatever a change to the shoot has left to be estimated."""
        now, before = self.current.request if self.current else None, self._showing
        if now != before:
            if now and before and now.identity == before.identity and self.loaded:
                self._showing, self.opinions = now, {}
                self._ask_opinions()
            else:
                self._load_current()
        if self.waiting:
            self.estimated.emit(None)
        self._analyse_the_rest()

    def check_files(self, then: Callable[[], object] = lambda: None) -> None:
        """Notice every photo and edit that has changed on disk, and call `then`."""
        self.shoot.refresh(then=then)

    def _watch_current(self) -> None:
        def done() -> None:
            self._is_watching = False

        if self.current and not self._is_watching:
            self._is_watching = True
            self.shoot.refresh(self.current, done)

    def _not_opened(self, cause: str) -> None:
        self.found.emit([])
        self.said.emit(cause)

    def _report(self, search: Search) -> None:
        if search.failures:
            self.said.emit("{}: {}".format(*search.failures[0]))
        elif search.exports:
            self.said.emit(f"Passed over {counted(search.exports, 'export')} that wbapp wrote.")

    def _report_trouble(self) -> None:
        if (trouble := self.shoot.trouble) and trouble != self._trouble_told:
            self.said.emit(f"Some of your edits may be missing here. {trouble[0]}.")
        self._trouble_told = trouble

    def _adopt(self, shoot: Shoot, at: Path) -> None:
        self.scheduler.stop_analysing()
        self.shoot.leave()
        shoot.listener = Listener(self._analysed, self._regrouped, self._refreshed)
        self.shoot, self.arrangement = shoot, Arrangement()
        self.entries, self._trouble_told = self.arrangement.of(shoot), []
        self.current, self.selection = None, set()
        self.name_starts = telling_starts(entry.path for entry in shoot)
        self._report_trouble()
        self.opened.emit()
        self.show(next((entry for entry in self.entries if entry.path == at), self.entries[0]))
        if not self.waiting:
            shoot.catch_up()
            self.grouped.emit()

    def _load_current(self) -> None:
        entry = self.current
        assert entry
        self.loaded, self.glimpse, self.opinions, self._showing = None, None, {}, entry.request
        self.loader.drop()
        if request := entry.request:
            self.loader.load(request, partial(self._arrived, entry), self._glimpsed)
        else:
            self._analyse_the_rest()
        if not self.loaded:
            self.shown.emit()

    def _glimpsed(self, photo: Photo | None) -> None:
        if photo and not self.loaded:
            self.glimpse = photo
            self.shown.emit()

    def _arrived(self, entry: Entry, loaded: Loaded | Exception) -> None:
        if isinstance(loaded, Exception):
            if entry.error is None:
                self.shoot.refuse({entry: loaded})
                self.estimated.emit(None)
        else:
            self.loaded = loaded
            self._ask_opinions()
        self.shown.emit()
        self._analyse_the_rest()  # Only now, so that the first picture comes first.
        index = self.entries.index(entry) if entry in self.entries else 0
        near = [
            self.entries[i] for i in (index + 1, index + 2, index - 1) if 0 <= i < len(self.entries)
        ]
        self.loader.prefetch([each.request for each in near if each.request])

    def _analyse_the_rest(self) -> None:
        # A lone photo on screen is decoded already.
        is_lone = self.waiting == 1 and self.shoot.requests() == [self._showing]
        if not is_lone or self.method.needs_chart:
            self.shoot.catch_up()

    def _ask_opinions(self) -> None:
        shoot, entry, loaded, request = self.shoot, self.current, self.loaded, self._showing
        if not (entry and loaded and request):
            return

        def heard(asked: Request, answer: Analysis | Exception) -> None:
            if request == self._showing and isinstance(answer, Analysis):
                self.opinions[asked.method] = answer.estimate
            if asked == request:
                shoot.hear([(asked, answer)])
            elif isinstance(answer, Exception):
                self.said.emit(describe(answer))
            self.estimated.emit(entry)

        def when_known(asked: Request, answer: Future[Analysis] | None) -> None:
            if answer:
                self._courier.when_done(answer, partial(heard, asked))

        if entry.alone and not self.method.uses_mask:  # Entries do not keep their masks.
            self.opinions.setdefault(request.method, entry.alone.estimate)
        # The default is always asked, since the plot shows its clusters. Last in is first out.
        others = [
            name for name, each in METHODS.items() if each.reads_pixels and not each.needs_chart
        ]
        wanted = [request.method, DEFAULT_METHOD, *(others if self.compare_methods else ())]
        for method in reversed(dict.fromkeys(wanted)):
            if METHODS[method].needs_chart:  # Which takes a decoder, so the scheduler does it.
                self._analyse_the_rest()
            elif method not in self.opinions:
                mask = entry.decision.mask if METHODS[method].uses_mask else None
                asked = replace(request, method=method, mask=mask)
                wanted_now = partial(self.analyser.analyse_now, asked, loaded.overview)
                self.scheduler.run("cache", wanted_now, partial(when_known, asked))

    def _analysed(self, entries: list[Entry]) -> None:
        errors = [entry.error for entry in entries if entry.error]
        unusable = next((each for each in errors if isinstance(each, WeightsError)), None)
        if unusable and self.shoot.weights.own:
            self.said.emit(f"{unusable}. The shipped weights are used in its place.")
            self.shoot.use_weights(Weights(), undoable=False)
            self.catch_up()
        elif entries:
            for entry in entries:
                if entry.error:  # It may have been written to meanwhile.
                    self.shoot.refresh(entry)
            self.estimated.emit(self.current if self.current in entries else entries[-1])

    def _regrouped(self) -> None:
        self.arrange(self.arrangement)
        if not self.waiting:
            self.grouped.emit()
        self.estimated.emit(None)

    def _refreshed(self) -> None:
        self._report_trouble()
        self.catch_up()
        self.estimated.emit(None)
