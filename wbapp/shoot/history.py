"""The steps that can be undone and redone."""

from dataclasses import dataclass, replace

from wbapp.networks.catalogue import Weights
from wbapp.resolving.decision import Decision
from wbapp.shoot.entry import Entry


@dataclass(frozen=True)
class Step:
    """What to go back, or forward, to."""

    title: str
    decisions: dict[Entry, Decision]
    weights: Weights


class History:
    def __init__(self) -> None:
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self._gesture: object = None

    def add(self, before: Step, gesture: object = None) -> None:
        """Changes with the same `gesture`, such as one drag, are undone together."""
        if gesture is not None and gesture == self._gesture and self.done:
            first = self.done.pop()
            before = replace(first, decisions=before.decisions | first.decisions)
        self.done.append(before)
        self.undone.clear()
        self._gesture = gesture

    def end_gesture(self) -> None:
        self._gesture = None

    def forget(self, entry: Entry) -> None:
        """Another photo has taken this one's place, and is not to get its past."""
        for steps in (self.done, self.undone):
            emptied = [step for step in steps if list(step.decisions) == [entry]]
            steps[:] = [step for step in steps if not any(step is each for each in emptied)]
            for step in steps:
                step.decisions.pop(entry, None)
