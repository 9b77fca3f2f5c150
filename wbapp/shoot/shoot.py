"""A shoot: its photos, their estimates, and every change that is made to them."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from wbapp.decoding.identity import Identity
from wbapp.errors import StoreError
from wbapp.estimators.methods import METHODS
from wbapp.networks.catalogue import Weights
from wbapp.resolving.analysis import Analysis
from wbapp.shoot.changes import Change, Changed
from wbapp.shoot.entry import Entry
from wbapp.shoot.finding import PhotoFile
from wbapp.shoot.grouping import group
from wbapp.shoot.guide import Guide
from wbapp.shoot.history import History, Step
from wbapp.shoot.saver import Saver
from wbapp.shoot.store import Record, Stored
from wbapp.workers.analyser import Analyser, Answer, Request
from wbapp.workers.batch import Batch


class OnDisk(NamedTuple):
    """A file as it is now, and what is stored for the photo in it."""

    identity: Identity | Exception
    stored: Stored


class Shoot:
    """One thread at a time may use it. It holds no pixels, and starts no work by itself."""

    def __init__(
        self,
        photos: Sequence[PhotoFile],
        analyser: Analyser,
        weights: Weights,
        saver: Saver | None = None,
        *,
        saves: bool = True,
    ) -> None:
        """With a `saver`, it starts from the saved edits and, if it `saves`, adds to them."""
        self.analyser, self.weights, self.history = analyser, weights, History()
        self.entries = [Entry(found) for found in photos]
        self.scenes: list[list[Entry]] = []
        """Each in order of time. Photos that are waiting or failed are in none."""
        self._lapses: list[list[Entry]] = []
        self._guide = Guide()
        self.store_error: StoreError | None = None
        """Why the saved edits could not be read, if they could not."""
        self.saver, self._saves = saver, saves
        self._by_path = {entry.path: entry for entry in self.entries}
        self._copies: dict[str, list[Entry]] = defaultdict(list)
        self.take_in(self.look_at_disk(dict.fromkeys(self._by_path)))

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

    def close(self) -> None:
        """Raises StoreError if the edits cannot be saved, and may then be called again."""
        self.analyser.close(wait=True)
        self.save()

    def save(self) -> None:
        """Changes are saved by themselves within moments. This waits for it, or raises."""
        if self.saver:
            self.saver.flush()

    def look_at_disk(self, known: dict[Path, Identity | None]) -> dict[Path, OnDisk]:
        """Return the files that are not as `known`, for `take_in`. Any thread may call this."""
        found = zip(known, self.analyser.identify(list(known)), strict=True)
        changed = {path: now for path, now in found if now != known[path]}
        readable = {path: now for path, now in changed.items() if isinstance(now, Identity)}
        try:
            stored = self.saver.load(readable) if self.saver and readable else {}
        except StoreError as error:
            stored, self.store_error = {}, error
        return {path: OnDisk(now, stored.get(path, Stored())) for path, now in changed.items()}

    def take_in(self, files: dict[Path, OnDisk]) -> list[Entry]:
        """Forget what was known of files that have changed, and return their entries."""
        changed = []
        for path, (now, stored) in files.items():
            entry = self._by_path[path]
            if not isinstance(now, Identity):
                if entry.identity or not entry.error:
                    changed.append(entry)
                self._set_identity(entry, None)
                entry.request, entry.alone, entry.together, entry.error = None, None, None, now
                continue
            if now != entry.identity:
                changed.append(entry)
                if not entry.identity or entry.identity.photo != now.photo:
                    self.history.forget(entry)
                    entry.decision, entry.claim = stored
                self._set_identity(entry, now)
                self._ask(entry)
        return changed

    def requests(self) -> list[Request]:
        """Return what has yet to be found out, for the reader."""
        return [entry.request for entry in self.entries if entry.request and entry.waiting]

    def record(self, answer: Answer) -> Entry | None:
        """Take an answer that is still wanted. The first stands, so that no photo shifts."""
        request, analysis = answer
        entry = self._by_path.get(request.path)
        if not entry or entry.request != request or entry.alone:
            return None
        if isinstance(analysis, Exception):
            entry.error = analysis
            return entry
        # A mask for each photo would make memory grow with the shoot.
        entry.alone = replace(analysis, estimate=replace(analysis.estimate, mask=None))
        entry.error = None
        self._settle_stored(entry, analysis)
        return entry

    def refuse(self, causes: dict[Entry, Exception]) -> None:
        """Count these photos as failed, so that they are not delivered without what was asked."""
        for entry, cause in causes.items():
            entry.alone, entry.together, entry.error = None, None, cause

    def estimate(self, batch: Batch) -> Iterator[Entry]:
        """Read every photo that is waiting, yielding each. Their edits are final at the end."""
        while (requests := self.requests()) and not batch.closed:
            for answer in self.analyser.read(requests, batch):
                if (entry := self.record(answer)) and not entry.waiting:
                    yield entry
        self.regroup()

    def wait(self) -> "Shoot":
        """Estimate whatever is waiting."""
        with Batch(len(self.requests())) as batch:
            for _ in self.estimate(batch):
                pass
        return self

    def regroup(self) -> None:
        """Divide the photos that have been read into scenes, which share evidence and fixes."""
        self.scenes, self._lapses = group(self.entries)
        self._guide = Guide(self.scenes, self._lapses)
        self._guide.update()

    def scene_of(self, entry: Entry) -> list[Entry]:
        return self.scenes[entry.scene - 1] if entry.scene else [entry]

    def lapse_of(self, entry: Entry) -> list[Entry]:
        return next((lapse for lapse in self._lapses if entry in lapse), [])

    def widened(self, selection: Iterable[Entry]) -> list[Entry]:
        """Return the selection, and all photos that the user has not edited or accepted."""
        chosen = set(selection)
        return [entry for entry in self.entries if entry in chosen or not entry.decision.edited]

    def make(self, change: Change, gesture: object = None) -> Changed:
        """Carry a change out and save it, as one step of undo."""
        new = {entry: each for entry, each in change.decisions.items() if each != entry.decision}
        moved: list[Entry] = []
        if new:
            back, moved = self._go_to(Step(change.title, new, self.weights))
            self.history.add(back, gesture)
        followed = tuple(entry for entry in moved if entry not in new)
        return Changed(change.title, tuple(new), change.refused, change.remark, followed)

    def use_weights(self, weights: Weights, *, undoable: bool = True) -> Changed:
        def digests(own: Weights, entry: Entry) -> list[str]:
            return [own.digest(name) for name in METHODS[entry.decision.method].models]

        affected = [
            entry
            for entry in self.entries
            if not entry.decision.fix and digests(weights, entry) != digests(self.weights, entry)
        ]
        before, _ = self._go_to(Step("Weights", {}, weights))
        if undoable:
            self.history.add(before)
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
        back, moved = self._go_to(step)
        destination.append(back)
        followed = tuple(entry for entry in moved if entry not in step.decisions)
        title = f"{verb} {step.title.lower()}"
        return Changed(title, tuple(step.decisions or self.entries), followed=followed)

    def _go_to(self, step: Step) -> tuple[Step, list[Entry]]:
        """Return the step that leads back, and the photos that moved in its wake."""
        back = Step(step.title, {entry: entry.decision for entry in step.decisions}, self.weights)
        for entry, decision in step.decisions.items():
            entry.decision, entry.claim = decision, None
        self.weights = step.weights
        for entry in step.decisions if step.weights is back.weights else self.entries:
            self._ask(entry)
        self._keep(step.decisions)
        if any(old.grouping != entry.decision.grouping for entry, old in back.decisions.items()):
            self.regroup()
            return back, []
        return back, self._guide.update()

    def _ask(self, entry: Entry) -> None:
        if not entry.identity:
            return
        method = entry.decision.method
        mask = entry.decision.mask if METHODS[method].uses_mask else None
        request = Request(
            entry.path, entry.identity, method, self.weights, mask, entry.decision.mixed == "on"
        )
        if request != entry.request:
            entry.request, entry.alone, entry.together, entry.error = request, None, None, None

    def _set_identity(self, entry: Entry, identity: Identity | None) -> None:
        if entry.identity:
            self._copies[entry.identity.photo].remove(entry)
        if identity:
            self._copies[identity.photo].append(entry)
        entry.identity = identity

    def _settle_stored(self, entry: Entry, analysis: Analysis) -> None:
        """Do what had to wait until the photo's capture time and kind were known."""
        claim, entry.claim, taken = entry.claim, None, analysis.facts.taken
        if claim and taken is not None and int(claim.taken) == int(taken):
            entry.decision = claim.decision
            self._keep([entry])
        if (fix := entry.decision.fix) and not isinstance(fix.light, analysis.camera.light):
            # Version 1 of the edits stored no kind, and a file's name can mislead.
            light = analysis.camera.light(fix.light)
            entry.decision = replace(entry.decision, fix=replace(fix, light=light))
        self._ask(entry)

    def _keep(self, entries: Iterable[Entry]) -> None:
        if not (self.saver and self._saves):
            return
        # A copy with no record of its own would take this edit when it is next opened.
        photos = dict.fromkeys(entry.identity.photo for entry in entries if entry.identity)
        self.saver.keep(
            Record(each.path, each.identity, each.taken, each.decision)
            for photo in photos
            for each in self._copies[photo]
            if each.identity
        )
