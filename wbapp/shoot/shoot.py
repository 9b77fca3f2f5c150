"""A shoot: its photos, the changes that are made to them, and the work that those set going."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from wbapp.edits.store import EditStore
from wbapp.estimators.methods import METHODS
from wbapp.networks.catalogue import Weights
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import UNDECIDED, Decision, Origin
from wbapp.resolving.features import Observation
from wbapp.resolving.resolve import Resolution, resolve
from wbapp.shoot import changes
from wbapp.shoot.changes import Change, Changed
from wbapp.shoot.checking import Check, Checker, OnDisk
from wbapp.shoot.company import Company, others_in
from wbapp.shoot.dealings import Dealings
from wbapp.shoot.editor_choices import EditorChoices
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile, in_natural_order
from wbapp.shoot.history import History, Step
from wbapp.shoot.ledger import Ledger
from wbapp.shoot.saved_edits import SavedEdits
from wbapp.shoot.scheduler import Scheduler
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
        """Photos that have gone, and whose fixes still lead."""
        self.options_for_company: dict[str, Any] | None = {}
        """Laid over the decisions of photos that were not opened. None does without them."""
        self._ledger, self._by_path = Ledger(weights), dict[Path, Entry]()
        self.entries = [Entry(source, self._ledger, self._by_path) for source in photos]
        self._by_path.update((entry.path, entry) for entry in self.entries)
        self._edits = SavedEdits(store, self.analyser, saves=saves) if store else None
        self._company = self._edits and Company(self._ledger, self._edits, self._by_path)
        self._choices = self._edits and EditorChoices(self._ledger, self._edits)
        self._paths = list(self._by_path)
        """With those of their company."""
        self._has_company = self._is_regrouping = self._regroups_again = False
        self._before_gesture = self.resolution
        """A drag is reported as a whole."""
        self._is_stale = True
        self._is_seeking = self._has_sought_choices = False
        self._checker = Checker(self._ledger, self._edits, scheduler, self._checked)
        if photos:
            self._take_in(self._checker.look(self._paths, {}, thorough=True))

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
        return self._ledger.weights

    @property
    def resolution(self) -> Resolution:
        return self._ledger.resolution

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
        return len(self._ledger.waiting)

    @property
    def is_busy(self) -> bool:
        """Results are about to change, because of work other than analysing."""
        return self._is_regrouping or self._is_seeking

    def close(self) -> None:
        """Raises StoreError if the edits cannot be saved, and may then be called again."""
        self.analyser.close(wait=True)
        self.save()

    def leave(self) -> None:
        """Another shoot is to have the scheduler. What this one has under way comes to nothing."""
        self.listener, self.options_for_company = Listener(), None

    def save(self) -> None:
        """Changes are saved by themselves within moments. This waits for it, or raises."""
        if self.store:
            self.store.flush()

    def dealings(self) -> Dealings:
        """A shoot without edits reads them for this, since it too must not overwrite a choice."""
        if not (edits := self._edits):
            edits = SavedEdits(EditStore(), self.analyser, saves=False)
            edits.take_in(edits.load(self._ledger.identities))
        return Dealings(edits, has_fixes=self._edits is not None)

    def set_choices_aside(self, editor: Origin) -> None:
        """Go on as if nothing had been chosen in that editor. Only for a shoot that is analysed."""
        if self._choices and (changed := self._choices.set_aside(self._by_path, editor)):
            self._ledger.decide(changed)

    def requests(self) -> list[Request]:
        return list(self._ledger.waiting.values())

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
            self._is_stale = True
            self.listener.analysed(self._opened(news))
            if not self.waiting:
                self._finish()

    def refuse(self, causes: Mapping[Entry, Exception]) -> None:
        """Count these photos as failed, so that they are not delivered without what was asked."""
        for entry, cause in causes.items():
            self._ledger.fail(entry.path, cause)
            self._is_stale = True

    def refresh(self, only: Entry | None = None, then: Callable[[], object] = lambda: None) -> None:
        """Notice files that have changed or gone, and edits made in another window."""
        paths = [only.path] if only else self._paths
        self._checker.check(Check(lambda: paths, not only, then))

    def _record(self, answers: Iterable[Answer]) -> list[Path]:
        news = [answer[0].path for answer in answers if self._ledger.record(answer)]
        self._notice_choices(news)
        return news

    def _notice_choices(self, paths: Iterable[Path]) -> bool:
        if changed := self._choices and self._choices.notice(paths):
            self._ledger.decide(changed)
        return bool(changed)

    def _finish(self) -> None:
        company, edits = self._company, self._edits
        may_seek = self.options_for_company is not None and not self._has_company
        if company and edits and may_seek and company.is_needed():
            self._has_company = self._is_seeking = True
            folders = company.folders()
            locations = [edits.locations[path] for path in self._paths if path in edits.locations]
            self._checker.check(
                Check(partial(others_in, folders, locations), False, self._company_found)
            )
        elif company and may_seek and not self._has_sought_choices:
            self._has_sought_choices = self._is_seeking = True
            search = company.search_for_choices(self.analyser)
            self.scheduler.run("disk", search, self._choices_sought)
        elif self._is_stale:
            self._regroup()

    def _choices_sought(self, found: bool | None) -> None:
        assert self._company
        self._company.has_choices = bool(found)
        self._company_found()

    def _company_found(self) -> None:
        self._is_seeking = False
        if not self.waiting:
            self._finish()

    def _checked(self, found: OnDisk) -> None:
        if self._take_in(found):
            self._regroup()
            self.listener.refreshed()

    def _take_in(self, found: OnDisk) -> bool:
        """Say if there was any news."""
        ledger, edits = self._ledger, self._edits
        former = self.trouble, edits and edits.culled
        changed = [path for path, now in found.files.items() if ledger.set_file(path, now)]
        saved = [path for path, now in found.beside.items() if ledger.set_beside(path, now)]
        newcomers = [path for path in changed if path not in ledger.decisions]
        decisions = dict.fromkeys(newcomers, UNDECIDED)
        if edits and found.edits:
            earlier, news = dict(edits.locations), edits.take_in(found.edits)
            for path, location in edits.locations.items():
                if location in news or location != earlier.get(path):
                    decisions[path] = edits.decision(location)
                if location != earlier.get(path, location):
                    self.history.forget(path)
        if others := [path for path in newcomers if path not in self._by_path]:
            self._paths = [*self._paths, *others]
            options = self.options_for_company or {}
            decisions |= {path: replace(decisions[path], **options) for path in others}
        ledger.decide(decisions)
        waiting = self.waiting
        ledger.ask([*changed, *saved])
        has_news = self._notice_choices([*saved, *decisions]) or self.waiting != waiting
        has_news |= (self.trouble, edits and edits.culled) != former
        return bool(changed or decisions or has_news)

    def _regroup(self) -> None:
        self._regroups_again = self._is_regrouping
        if not self._is_regrouping:
            self._is_regrouping = True
            self.scheduler.run("regrouping", self._regrouping(), self._regrouped)

    def _regrouping(self) -> Callable[[], Resolution]:
        """Return the work, which any thread may do, on the shoot as it is now."""
        ledger, self._is_stale = self._ledger, False
        analyses: dict[Path, Analysis | Observation] = {
            path: ledger.analyses[path] for path in self._paths if path in ledger.analyses
        }
        if self._company and self._edits:
            absent = self._company.absent_leaders()
            for path, (location, observation, decision) in absent.items():
                analyses[path], ledger.decisions[path] = observation, decision
                self._edits.locations[path] = location
            culled = (path for path, each in absent.items() if each.location in self._edits.culled)
            self.culled = [Entry(PhotoFile(path), ledger, {}) for path in culled]
        decisions, unseen = dict(ledger.decisions), analyses.keys() - self._by_path.keys()

        def work() -> Resolution:
            order = in_natural_order(analyses) if unseen else analyses
            return resolve({path: analyses[path] for path in order}, decisions, unseen)

        return work

    def _regrouped(self, resolution: Resolution | None) -> None:
        ledger, self._is_regrouping = self._ledger, False
        if resolution:
            ledger.adopt(resolution)
            self.scenes = [self._opened(scene) for scene in resolution.scenes]
        if self._regroups_again:
            self._regroup()
        elif self._company and self._edits and self._edits.saves and not self.waiting:
            self._company.provide_for_followers(self._by_path, regrouped=True)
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
            changed, step.taken_back(self._ledger.decisions), self.resolution
        )
        destination.append(back)
        return replace(changed, title=title)

    def _weigh_with(self, title: str, weights: Weights) -> Step:
        step, self._ledger.weights = Step(title, {}, {}, self.weights), weights
        self._ledger.ask(self._paths)
        return step

    def _decide(
        self, changed: Changed, after: dict[Path, Decision], earlier: Resolution
    ) -> tuple[Step, Changed]:
        """Return the step that was taken, and the change with the photos that moved in its wake."""
        ledger = self._ledger
        step = Step(changed.title, {path: ledger.decisions[path] for path in after}, after)
        ledger.decide(after)
        followed, learned = (
            tuple(self._opened(path for path in paths if path not in after))
            for paths in ledger.resolution.moved_since(earlier)
        )
        if self._edits and self._company and self._edits.saves:
            self._edits.keep_step(step)
            self._company.provide_for_followers(after)
        regroups = any(each.grouping != after[path].grouping for path, each in step.before.items())
        # A photo that is not there leads through its stand-in, which regrouping makes anew.
        if regroups or any(path not in ledger.requests for path in after):
            self._regroup()
        return step, replace(changed, followed=followed, learned=learned)
