"""The steps that can be undone and redone."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from wbapp.networks.catalogue import Weights
from wbapp.resolving.decision import Decision, differences


@dataclass(frozen=True)
class Step:
    title: str
    before: dict[Path, Decision]
    after: dict[Path, Decision]
    weights: Weights | None = None
    """Those to go back to, if it changed them."""

    def taken_back(self, decisions: Mapping[Path, Decision]) -> dict[Path, Decision]:
        """Return the decisions without this step. What another window has decided since stays."""
        undone = {}
        for path, before in self.before.items():
            now, after = decisions[path], self.after[path]
            if now is not after:
                before = replace(before, **differences(after, now))
            undone[path] = before
        return undone


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._gesture: object = None

    def add(self, step: Step, gesture: object = None) -> None:
        """Changes with the same `gesture`, such as one drag, are undone together."""
        if self.goes_on(gesture):
            first = self.done.pop()
            step = replace(first, before=step.before | first.before, after=first.after | step.after)
        self.done.append(step)
        self.undone.clear()
        self._gesture = gesture

    def goes_on(self, gesture: object) -> bool:
        return gesture is not None and gesture == self._gesture and bool(self.done)

    def end_gesture(self) -> None:
        self._gesture = None

    def forget(self, path: Path) -> None:
        """Another photo has taken this one's name, and is not to get its past."""
        for steps in (self.done, self.undone):
            steps[:] = [step for step in steps if list(step.before) != [path]]
            for step in steps:
                step.before.pop(path, None)
                step.after.pop(path, None)
