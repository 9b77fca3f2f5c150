"""The open shoot, which of its photos is on screen, and which are selected."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal

from wbapp.errors import WeightsError, describe
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import DEFAULT_METHOD, METHODS, Method
from wbapp.gui.model.arrangement import Arrangement
from wbapp.gui.model.loader import Loaded, Loader
from wbapp.gui.model.names import telling_starts
from wbapp.gui.model.survey import Survey
from wbapp.gui.threads import Courier, Latest
from wbapp.networks.catalogue import Weights
from wbapp.photos.photo import Photo
from wbapp.resolving.analysis import Analysis
from wbapp.settings import Settings
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import Search, find_photos
from wbapp.shoot.grouping import worth_most
from wbapp.shoot.saver import Saver
from wbapp.shoot.shoot import OnDisk, Shoot
from wbapp.words import counted
from wbapp.workers.analyser import Analyser, Answer, Request
from wbapp.workers.decoder import Decoder

_MILLISECONDS_BETWEEN_LOOKS_AT_THE_FILE = 1500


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
        self.analyser, self.saver = Analyser(device, tell), Saver(tell=tell)
        self.shoot = Shoot([], self.analyser, weights)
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
        self._visited: set[Entry] = set()
        self._scenes_shown: object = None
        self.waiting = 0
        """How many photos have yet to be estimated."""
        self._showing: Request | None = None
        self._after_check: list[Callable[[], object]] = []
        self._finder = Latest("find", self._not_opened)
        self._watcher, self._checker = (Latest(name, self.said.emit) for name in ("watch", "check"))
        self.survey = Survey(self.analyser, self._heard, self.said.emit)
        self.loader = Loader(self.analyser, decoder, preview_side, self.said.emit)
        self._watching = QTimer(self, interval=_MILLISECONDS_BETWEEN_LOOKS_AT_THE_FILE)
        self._watching.timeout.connect(self._watch_current)
        self._watching.start()

    @property
    def method(self) -> Method:
        """That of the photo on screen."""
        return METHODS[self.current.decision.method if self.current else DEFAULT_METHOD]

    @property
    def own_opinion(self) -> Estimate | None:
        return self.opinions.get(self.current.decision.method) if self.current else None

    def close(self) -> None:
        self._watching.stop()
        for part in (self._courier, self._finder, self._watcher, self._checker):
            part.close()
        self.survey.close()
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
            shoot = Shoot(search.photos, self.analyser, weights, self.saver)
            for answer in self.analyser.known(shoot.requests()):
                shoot.record(answer)
            shoot.regroup()
            return search, shoot

        def then(found: tuple[Search, Shoot]) -> None:
            self._report(*found)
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

    def next_doubtful(self) -> None:
        """Go to the photo whose fix would settle the most, of those not gone to already."""
        ranked = worth_most(self.entries)
        if not ranked:
            self.said.emit("No photo is waiting for a look.")
            return
        self._visited |= {self.current} if self.current else set()
        if self._visited.issuperset(ranked):
            self._visited = {self.current} if self.current else set()
        self.show(next((entry for entry in ranked if entry not in self._visited), ranked[0]))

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
        self.arrangement, self._scenes_shown = arrangement, self.shoot.scenes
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
        if self.shoot.scenes is not self._scenes_shown:
            self.arrange(self.arrangement)
        now, before = self.current.request if self.current else None, self._showing
        if now != before:
            if now and before and now.identity == before.identity and self.loaded:
                self._showing, self.opinions = now, {}
                self._ask_opinions()
            else:
                self._load_current()
        if requests := self.shoot.requests():
            self._survey(requests)
        if requests or self.waiting:
            self.waiting = len(requests)
            self.estimated.emit(None)

    def check_files(self, then: Callable[[], object] = lambda: None) -> None:
        """Notice every photo that has changed on disk, and call `then`."""
        # The worker skips to its newest request, which then answers for those before it.
        self._after_check.append(then)
        waiting = list(self._after_check)

        def answer_all() -> None:
            for each in waiting:
                if each in self._after_check:
                    self._after_check.remove(each)
                    each()

        self._look_at_disk(self._checker, self.shoot.entries, answer_all)

    def _watch_current(self) -> None:
        if self.current:
            self._look_at_disk(self._watcher, [self.current], lambda: None)

    def _look_at_disk(
        self, worker: Latest, entries: list[Entry], then: Callable[[], object]
    ) -> None:
        shoot, known = self.shoot, {entry.path: entry.identity for entry in entries}

        def take_in(files: dict[Path, OnDisk]) -> None:
            if shoot is self.shoot and shoot.take_in(files):
                shoot.regroup()
                self.catch_up()
                self.estimated.emit(None)
            then()

        worker.submit(lambda: shoot.look_at_disk(known), take_in)

    def _not_opened(self, cause: str) -> None:
        self.found.emit([])
        self.said.emit(cause)

    def _report(self, search: Search, shoot: Shoot) -> None:
        if shoot.store_error:
            self.said.emit(str(shoot.store_error))
        elif search.failures:
            self.said.emit("{}: {}".format(*search.failures[0]))
        elif search.exports:
            self.said.emit(f"Passed over {counted(search.exports, 'export')} that wbapp wrote.")

    def _adopt(self, shoot: Shoot, at: Path) -> None:
        self.survey.ask(())
        self.shoot, self.arrangement, self._visited = shoot, Arrangement(), set()
        self.entries, self._scenes_shown = self.arrangement.of(shoot), shoot.scenes
        self.current, self.selection = None, set()
        self.name_starts = telling_starts(entry.path for entry in shoot)
        self.waiting = len(shoot.requests())
        self.opened.emit()
        self.show(next((entry for entry in self.entries if entry.path == at), self.entries[0]))
        if not self.waiting:
            self.grouped.emit()

    def _load_current(self) -> None:
        entry = self.current
        assert entry
        self.loaded, self.glimpse, self.opinions, self._showing = None, None, {}, entry.request
        self.loader.drop()
        if request := entry.request:
            self.loader.load(request, partial(self._arrived, entry), self._glimpsed)
        else:
            self._survey(self.shoot.requests())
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
                self._count_down()
        else:
            self.loaded = loaded
            self._ask_opinions()
        self.shown.emit()
        self._survey(self.shoot.requests())  # Only now, so that the first picture comes first.
        index = self.entries.index(entry) if entry in self.entries else 0
        near = [
            self.entries[i] for i in (index + 1, index + 2, index - 1) if 0 <= i < len(self.entries)
        ]
        self.loader.prefetch([each.request for each in near if each.request])

    def _survey(self, requests: list[Request]) -> None:
        # A lone photo on screen is decoded already.
        if requests and (requests != [self._showing] or self.method.needs_chart):
            self.survey.ask(requests)

    def _ask_opinions(self) -> None:
        entry, loaded, request = self.current, self.loaded, self._showing
        if not (entry and loaded and request):
            return

        def heard(asked: Request, answer: Analysis | Exception) -> None:
            if request == self._showing and isinstance(answer, Analysis):
                self.opinions[asked.method] = answer.estimate
            if asked == request:
                self._heard([(asked, answer)])
            elif isinstance(answer, Exception):
                self.said.emit(describe(answer))
            self.estimated.emit(entry)

        if entry.alone and not self.method.uses_mask:  # Entries do not keep their masks.
            self.opinions.setdefault(request.method, entry.alone.estimate)
        # The default is always asked, since the plot shows its clusters. Last in is first out.
        others = [
            name for name, each in METHODS.items() if each.looks_at_pixels and not each.needs_chart
        ]
        wanted = [request.method, DEFAULT_METHOD, *(others if self.compare_methods else ())]
        for method in reversed(dict.fromkeys(wanted)):
            if METHODS[method].needs_chart:  # Which takes a decoder, so the survey does it.
                self._survey(self.shoot.requests())
            elif method not in self.opinions:
                mask = entry.decision.mask if METHODS[method].uses_mask else None
                asked = replace(request, method=method, mask=mask)
                self._courier.when_done(
                    self.analyser.read_now(asked, loaded.overview), partial(heard, asked)
                )

    def _heard(self, answers: list[Answer]) -> None:
        for request, answer in answers:
            if isinstance(answer, WeightsError) and request.weights.own:
                if request.weights is self.shoot.weights:
                    self.said.emit(f"{answer}. The shipped weights are used in its place.")
                    self.shoot.use_weights(Weights(), undoable=False)
                    self.catch_up()
                return
        news = [entry for answer in answers if (entry := self.shoot.record(answer))]
        if not news:
            return
        if any(entry.waiting or entry.error for entry in news):
            self.check_files(self.catch_up)  # It may have been written to, or have a saved method.
        self._count_down()
        self.estimated.emit(self.current if self.current in news else news[-1])

    def _count_down(self) -> None:
        self.waiting = len(self.shoot.requests())
        if not self.waiting:
            self.shoot.regroup()
            self.arrange(self.arrangement)
            self.grouped.emit()
            self.estimated.emit(None)
