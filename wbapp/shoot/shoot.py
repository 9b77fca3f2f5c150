"""A shoot: its photos, the changes that are made to them, and the work that those set going."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple

from wbapp.edits.codec import DAMAGE, encode
from wbapp.edits.store import EditStore
from wbapp.errors import UserError
from wbapp.estimators.methods import METHODS
from wbapp.networks.catalogue import Weights
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision, differences
from wbapp.resolving.features import Observation
from wbapp.resolving.resolve import Resolution, resolve
from wbapp.shoot import changes
from wbapp.shoot.brightness import stops_to_match
from wbapp.shoot.changes import Change, Changed
from wbapp.shoot.checking import Check, Checker, OnDisk
from wbapp.shoot.context import Context
from wbapp.shoot.editor_choices import EditorChoices
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile, in_natural_order
from wbapp.shoot.hand_off_log import HandOffLog
from wbapp.shoot.history import History, Step
from wbapp.shoot.leaders import Leaders
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.shoot.scheduler import Scheduler
from wbapp.shoot.state import State
from wbapp.workers.analyser import Answer, Request
from wbapp.workers.batch import Batch


class Listener(NamedTuple):
    """What to call when the scheduler's work has brought news."""

    analysed: Callable[[list[Entry]], object] = lambda entries: None
    """Some photos have their analyses, or their errors."""
    regrouped: Callable[[], object] = lambda: None
    """Any photo may have another scene and another result."""
    refreshed: Callable[[], object] = lambda: None
    """Files or their edits have changed on disk, or more photos are waiting."""


class _Grouping(Enum):
    current = auto()
    stale = auto()
    under_way = auto()
    overtaken = auto()
    """It is under way, and more photos have been analysed since it began."""
    to_repeat = auto()
    """It is under way, and has been asked for again."""


class _Search(Enum):
    """For context photos."""

    not_begun = auto()
    reading_sidecars = auto()
    sidecars_read = auto()
    listing_photos = auto()
    done = auto()


class Shoot:
    """One thread at a time may use it. It holds no pixels."""

    def __init__(
        self,
        photos: Sequence[PhotoFile],
        scheduler: Scheduler,
        weights: Weights,
        store: EditStore | None = None,
        *,
        saves: bool = True,
    ) -> None:
        """With a `store`, it starts from the saved edits and, if it `saves`, adds to them."""
        self.scheduler, self.analyser = scheduler, scheduler.analyser
        self.history, self.listener = History(), Listener()
        self.scenes: list[list[Entry]] = []
        """Each in order of time. Photos that have not been grouped are in none."""
        self.culled: list[Entry] = []
        """Photos that have gone, or are in a folder that is not open, and whose fixes lead."""
        self.options_for_context: dict[str, Any] | None = {}
        """Laid over the decisions of photos that were not opened. None does without them."""
        self._state, self._by_path = State(weights), dict[Path, Entry]()
        self.entries = [Entry(source, self._state, self._by_path) for source in photos]
        self._by_path.update((entry.path, entry) for entry in self.entries)
        self._edits = SavedEdits(store, self.analyser, saves=saves) if store else None
        self._context = self._edits and Context(self._state, self._edits, self._by_path)
        self._leaders = self._edits and Leaders(self._state, self._edits, self._by_path)
        self._choices = self._edits and EditorChoices(self._state, self._edits)
        self._paths = list(self._by_path)
        """With their context photos."""
        self._grouping, self._search = _Grouping.stale, _Search.not_begun
        self._before_gesture = self.resolution
        """A drag is reported as a whole."""
        self._checker = Checker(self._state, self._edits, scheduler, self._checked)
        if photos:
            self._take_in(self._checker.read(self._paths, {}, thorough=True))

    def __len__(self) -> int:
        return len(self.entries)

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __getitem__(self, path: str | os.PathLike[str]) -> Entry:
        return self._by_path.get(Path(path)) or self._by_path[Path(path).absolute()]

    def __enter__(self) -> "Shoot":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def weights(self) -> Weights:
        return self._state.weights

    @property
    def resolution(self) -> Resolution:
        return self._state.resolution

    @property
    def store(self) -> EditStore | None:
        return self._edits.store if self._edits else None

    @property
    def trouble(self) -> list[str]:
        """A sentence for each part of the saved edits that could not be read."""
        return self._edits.trouble if self._edits else []

    @property
    def waiting(self) -> int:
        """How many photos have yet to be analysed."""
        return len(self._state.waiting)

    @property
    def is_busy(self) -> bool:
        """Results are about to change, because of work other than analysing."""
        is_searching = self._search in (_Search.reading_sidecars, _Search.listing_photos)
        return is_searching or self._grouping not in (_Grouping.current, _Grouping.stale)

    def close(self) -> None:
        """Raises StoreError if the edits cannot be saved, and may then be called again."""
        self.analyser.close(wait=True)
        self.save()

    def leave(self) -> None:
        """Another shoot is to have the scheduler. What this one has under way comes to nothing."""
        self.listener, self.options_for_context = Listener(), None

    def save(self) -> None:
        """Changes are saved by themselves within moments. This waits for it, or raises."""
        if self.store:
            self.store.flush()

    def hand_off_log(self) -> HandOffLog:
        """A shoot without edits reads them for this, since it too must not overwrite a choice."""
        if not (edits := self._edits):
            edits = SavedEdits(EditStore(), self.analyser, saves=False)
            edits.take_in(edits.load(self._state.identities, set()))
        return HandOffLog(edits, has_fixes=self._edits is not None)

    def set_choices_aside(self, editor: str) -> None:
        """Go on as if nothing had been chosen in that editor. Only for a shoot that is analysed."""
        if self._choices and (changed := self._choices.set_aside(self._by_path, editor)):
            self._state.decide(changed)

    def requests(self) -> list[Request]:
        return list(self._state.waiting.values())

    def scene_of(self, entry: Entry) -> list[Entry]:
        return self.scenes[entry.scene - 1] if entry.scene else [entry]

    def lapse_of(self, entry: Entry) -> list[Entry]:
        return self._opened(self.resolution.lapse_of(entry.path))

    # The work.

    def take_known(self) -> None:
        """Resolve what the cache knows, here and now, so that a window has it from the start."""
        self._record(self.analyser.known(self.requests()))
        self._regrouped(self._regrouping()())

    def wait(self, batch: Batch | None = None) -> "Shoot":
        """Analyse whatever is waiting. Every photo's result is final when this returns."""
        self.catch_up(batch)
        while self.waiting and not (batch and batch.closed):
            self.catch_up(batch)
        return self

    def catch_up(self, batch: Batch | None = None) -> None:
        """Have the scheduler start on whatever is left to do."""
        if requests := self.requests():
            self.scheduler.analyse(requests, self.hear, batch)
        else:
            self._finish()

    def hear(self, answers: list[Answer]) -> None:
        if news := self._record(answers):
            self._note_stale()
            self.listener.analysed(self._opened(news))
            if not self.waiting:
                self._finish()

    def refuse(self, causes: Mapping[Entry, Exception]) -> None:
        """Count these photos as failed, so that they are not delivered without what was asked."""
        for entry, cause in causes.items():
            self._state.fail(entry.path, cause)
            self._note_stale()

    def refresh(self, only: Entry | None = None, then: Callable[[], object] = lambda: None) -> None:
        """Notice files that have changed or gone, and edits made in another window."""
        paths = [only.path] if only else self._paths
        self._checker.check(Check(lambda: paths, not only, then))

    def _record(self, answers: Iterable[Answer]) -> list[Path]:
        news = [answer[0].path for answer in answers if self._state.record(answer)]
        self._notice_choices(news)
        return news

    def _notice_choices(self, paths: Iterable[Path]) -> bool:
        if changed := self._choices and self._choices.notice(paths):
            self._state.decide(changed)
        return bool(changed)

    def _note_stale(self) -> None:
        after = {_Grouping.current: _Grouping.stale, _Grouping.under_way: _Grouping.overtaken}
        self._grouping = after.get(self._grouping, self._grouping)

    def _finish(self) -> None:
        """Nothing is waiting to be analysed: look for context photos, or else regroup."""
        context = self._context if self.options_for_context is not None else None
        if (
            context
            and self._search in (_Search.not_begun, _Search.sidecars_read)
            and context.is_needed()
        ):
            self._search = _Search.listing_photos
            self._checker.check(Check(context.search_for_photos(), False, self._photos_listed))
        elif context and self._search is _Search.not_begun:
            self._search = _Search.reading_sidecars
            self.scheduler.run(
                "disk", context.search_for_choices(self.analyser), self._sidecars_read
            )
        elif self._grouping in (_Grouping.stale, _Grouping.overtaken):
            self._regroup()

    def _sidecars_read(self, has_choices: bool | None) -> None:
        assert self._context
        self._context.has_choices, self._search = bool(has_choices), _Search.sidecars_read
        self.catch_up()

    def _photos_listed(self) -> None:
        self._search = _Search.done
        if not self.waiting:
            self._finish()

    def _checked(self, found: OnDisk) -> None:
        if self._take_in(found):
            self._regroup()
            self.listener.refreshed()

    def _take_in(self, found: OnDisk) -> bool:
        """Say if there was any news."""
        state, edits = self._state, self._edits
        former = self.trouble, edits and edits.gone
        changed = [path for path, now in found.files.items() if state.set_file(path, now)]
        saved = [path for path, now in found.beside.items() if state.set_beside(path, now)]
        newcomers = [path for path in changed if path not in state.decisions]
        decisions = dict.fromkeys(newcomers, UNDECIDED)
        if edits and found.edits:
            earlier, news = dict(edits.locations), edits.take_in(found.edits)
            for path, location in edits.locations.items():
                if location != earlier.get(path):
                    decisions[path] = edits.decision(location)
                    self.history.forget(path)
                elif location in news:  # A command's options, which are not saved, stay.
                    fields = differences(news[location], edits.decision(location))
                    decisions[path] = replace(state.decisions[path], **fields)
        if others := [path for path in newcomers if path not in self._by_path]:
            self._paths = [*self._paths, *others]
            options = self.options_for_context or {}
            decisions |= {path: replace(decisions[path], **options) for path in others}
        state.decide(decisions)
        waiting = self.waiting
        state.ask([*changed, *saved])
        has_news = self._notice_choices([*saved, *decisions]) or self.waiting != waiting
        has_news |= (self.trouble, edits and edits.gone) != former
        return bool(changed or decisions or has_news)

    def _regroup(self) -> None:
        if self._grouping in (_Grouping.current, _Grouping.stale):
            self.scheduler.run("regrouping", self._regrouping(), self._regrouped)
        else:
            self._grouping = _Grouping.to_repeat

    def _regrouping(self) -> Callable[[], Resolution]:
        """Return the work, which any thread may do, on the shoot as it is now."""
        state, self._grouping = self._state, _Grouping.under_way
        analyses: dict[Path, Analysis | Observation] = {
            path: state.analyses[path] for path in self._paths if path in state.analyses
        }
        if self._leaders and self._edits:
            absent = self._leaders.absent()
            for path, (location, observation, decision, _) in absent.items():
                analyses[path], state.decisions[path] = observation, decision
                self._edits.locations[path] = location
            culled = (path for path, each in absent.items() if each.location in self._edits.gone)
            self.culled = [Entry(PhotoFile(path), state, {}) for path in culled]
        decisions, unseen = dict(state.decisions), analyses.keys() - self._by_path.keys()

        def work() -> Resolution:
            order = in_natural_order(analyses) if unseen else analyses
            resolution = resolve({path: analyses[path] for path in order}, decisions, unseen)
            if any(decision.match_exposure for decision in decisions.values()):
                stops_to_match(resolution.grouping)  # Here, and not on the window's thread.
            return resolution

        return work

    def _regrouped(self, resolution: Resolution | None) -> None:
        was = self._grouping
        self._grouping = _Grouping.current if was is _Grouping.under_way else _Grouping.stale
        if resolution:
            self._state.adopt(resolution)
            self.scenes = [self._opened(scene) for scene in resolution.scenes]
        if was is _Grouping.to_repeat:
            self._regroup()
        elif self._leaders and self._edits and self._edits.saves and not self.waiting:
            self._leaders.keep_up(self.resolution.grouping.paths)
        self.listener.regrouped()

    def _opened(self, paths: Iterable[Path]) -> list[Entry]:
        return [self._by_path[path] for path in paths if path in self._by_path]

    # Changes.

    def widened(self, selection: Iterable[Entry], *, tone: bool = False) -> list[Entry]:
        """Return the selection, and all photos not accepted or given a balance, or tone, apart."""
        chosen = set(selection)

        def is_apart(decision: Decision) -> bool:
            return decision.accepted or (decision.own_tone if tone else decision.chooses_balance)

        return [entry for entry in self.entries if entry in chosen or not is_apart(entry.decision)]

    def make(self, change: Change, gesture: object = None) -> Changed:
        """Carry a change out and save it, as one step of undo."""
        new = {entry: each for entry, each in change.decisions.items() if each != entry.decision}
        changed = Changed(change.title, tuple(new), change.refused, change.remark)
        if after := {entry.path: each for entry, each in new.items()}:
            _check(set(after.values()))
            if not self.history.goes_on(gesture):
                self._before_gesture = self.resolution
            after |= self._culled_beside(after)
            step, changed = self._decide(changed, after, self._before_gesture)
            self.history.add(step, gesture)
        return changed

    def _culled_beside(self, after: dict[Path, Decision]) -> dict[Path, Decision]:
        """A culled photo goes into whichever scene its neighbour is put into."""
        moved = {}
        for entry in self.culled:
            beside = self.resolution.beside(entry.path)
            if beside and beside in after and after[beside].scene != self[beside].decision.scene:
                moved[entry.path] = replace(entry.decision, scene=after[beside].scene)
        return moved

    def set_light(self, photo: Entry | str | os.PathLike[str], rgb: Sequence[float]) -> Changed:
        """Fix a photo's light, as the window does. It is in the RGB of the photo's estimate."""
        entry = photo if isinstance(photo, Entry) else self[photo]
        return self.make(changes.give_light(entry, rgb))

    def use_weights(self, weights: Weights, *, undoable: bool = True) -> Changed:
        def digests(own: Weights, entry: Entry) -> list[str]:
            return [own.digest(name) for name in METHODS[entry.decision.method].models]

        affected = [
            entry
            for entry in self.entries
            if not entry.decision.fix and digests(weights, entry) != digests(self.weights, entry)
        ]
        step = self._weigh_with("Weights", weights)
        if undoable:
            self.history.add(step)
        return Changed("Weights", tuple(affected))

    def undo(self) -> Changed | None:
        return self._travel("Undo", self.history.done, self.history.undone)

    def redo(self) -> Changed | None:
        return self._travel("Redo", self.history.undone, self.history.done)

    def _travel(self, verb: str, source: list[Step], destination: list[Step]) -> Changed | None:
        if not source:
            return None
        self.history.end_gesture()
        step = source.pop()
        title = f"{verb} {step.title.lower()}"
        if step.weights:
            destination.append(self._weigh_with(step.title, step.weights))
            return Changed(title, tuple(self.entries))
        changed = Changed(step.title, tuple(self._opened(step.before)))
        back, changed = self._decide(
            changed, step.taken_back(self._state.decisions), self.resolution
        )
        destination.append(back)
        return replace(changed, title=title)

    def _weigh_with(self, title: str, weights: Weights) -> Step:
        step, self._state.weights = Step(title, {}, {}, self.weights), weights
        self._state.ask(self._paths)
        return step

    def _decide(
        self, changed: Changed, after: dict[Path, Decision], earlier: Resolution
    ) -> tuple[Step, Changed]:
        """Return the step that was taken, and the change with the photos that moved in its wake."""
        state = self._state
        step = Step(changed.title, {path: state.decisions[path] for path in after}, after)
        state.decide(after)
        followed, learned = (
            tuple(self._opened(path for path in paths if path not in after))
            for paths in state.resolution.moved_since(earlier)
        )
        if self._edits and self._leaders and self._edits.saves:
            self._edits.keep_step(step)
            self._leaders.keep_up(after)
        regroups = any(each.grouping != after[path].grouping for path, each in step.before.items())
        # A photo that is not there leads through its observation, which regrouping reads.
        if regroups or any(path not in state.requests for path in after):
            self._regroup()
        return step, replace(changed, followed=followed, learned=learned)


def _check(decisions: Iterable[Decision]) -> None:
    """Refuse, before anything is changed, what could not be saved and read back."""
    for decision in decisions:
        for field, value in differences(UNDECIDED, decision).items():
            try:
                encode(field, value)
            except DAMAGE as error:
                raise UserError(f"a photo's {field} cannot be {value!r}") from error
