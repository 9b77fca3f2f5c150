"""What is known of each of a shoot's photos, and what each gets. Only its Shoot changes it."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from wbapp.decoding.identity import Identity
from wbapp.editors.beside import Beside
from wbapp.estimators.methods import METHODS
from wbapp.metadata.times import retimed
from wbapp.networks.catalogue import Weights
from wbapp.resolving.analysis import Analysis
from wbapp.resolving.decision import Decision
from wbapp.resolving.resolve import Resolution, resolve
from wbapp.resolving.result import Result
from wbapp.shoot.brightness import with_exposure_matched
from wbapp.workers.analyser import Answer, Request


class State:
    def __init__(self, weights: Weights) -> None:
        self.weights = weights
        self.identities: dict[Path, Identity] = {}
        """Of the files that can be read now."""
        self.beside: dict[Path, Beside] = {}
        self.decisions: dict[Path, Decision] = {}
        self.requests: dict[Path, Request] = {}
        self.waiting: dict[Path, Request] = {}
        """Each request ends as an analysis or an error."""
        self.analyses: dict[Path, Analysis] = {}
        self.errors: dict[Path, Exception] = {}
        self.resolution = resolve({}, {})
        self._ungrouped: dict[Path, Result] = {}

    def result(self, path: Path) -> Result | None:
        """Until a photo has been grouped as it is analysed now, it is resolved on its own."""
        if not (analysis := self.analyses.get(path)):
            return None
        if (grouped := self.resolution.get(path)) and grouped.alone is analysis:
            return with_exposure_matched(grouped, self.resolution.grouping, path)
        decision, known = self.decisions[path], self._ungrouped.get(path)
        if not (known and known.alone is analysis and known.decision is decision):
            known = Result(decision, analysis, analysis, self.resolution.scene_of(path))
            self._ungrouped[path] = known
        return known

    def set_file(self, path: Path, found: Identity | Exception) -> bool:
        """Forget what was known of a file if it has changed, and say whether it has."""
        if isinstance(found, Identity):
            is_news = found != self.identities.get(path)
            self.identities[path] = found
            if isinstance(self.errors.get(path), FileNotFoundError):  # Its drive is back.
                self.requests.pop(path, None)
                return True
            return is_news
        is_news = path in self.identities or path not in self.errors
        self.identities.pop(path, None)
        self.requests.pop(path, None)
        self.fail(path, found)
        return is_news

    def set_beside(self, path: Path, found: Beside) -> bool:
        """Say whether its sidecars have changed. If its time has, it is to be asked for again."""
        earlier, self.beside[path] = self.beside.get(path, Beside()), found
        if found.taken != earlier.taken and (analysis := self.analyses.get(path)):
            is_as_shot = not analysis.facts.retimed_by
            if not (is_as_shot and retimed(analysis.facts, found.taken) is analysis.facts):
                self.requests.pop(path, None)
        return found != earlier

    def decide(self, decisions: Mapping[Path, Decision]) -> None:
        earlier = {path: self.decisions.get(path) for path in decisions}
        self.decisions.update(decisions)
        self.ask(path for path, old in earlier.items() if _asks(old) != _asks(decisions[path]))
        self.resolution = self.resolution.with_decisions(self.decisions)

    def adopt(self, regrouped: Resolution) -> None:
        """Decisions may have been made while it was worked out."""
        self.resolution, self._ungrouped = regrouped.with_decisions(self.decisions), {}

    def ask(self, paths: Iterable[Path]) -> None:
        """Drop each analysis that no longer answers its photo's file, decision and weights."""
        for path in paths:
            if not (identity := self.identities.get(path)):
                continue
            decision = self.decisions[path]
            mask = decision.mask if METHODS[decision.method].uses_mask else None
            is_mixed = decision.mixed == "on"
            request = Request(path, identity, decision.method, self.weights, mask, is_mixed)
            if request != self.requests.get(path):
                self.requests[path] = self.waiting[path] = request
                self.analyses.pop(path, None)
                self.errors.pop(path, None)

    def record(self, answer: Answer) -> bool:
        """Take an answer that is still wanted. The first stands, so that no photo shifts."""
        request, found = answer
        if self.requests.get(path := request.path) != request or path in self.analyses:
            return False
        if isinstance(found, Exception):
            self.fail(path, found)
            return True
        # A mask for each photo would make memory grow with the shoot.
        estimate = replace(found.estimate, mask=None)
        facts = retimed(found.facts, self.beside.get(path, Beside()).taken)
        self.analyses[path] = replace(found, facts=facts, estimate=estimate)
        self.waiting.pop(path, None)
        self.errors.pop(path, None)
        return True

    def fail(self, path: Path, cause: Exception) -> None:
        self.errors[path] = cause
        self.analyses.pop(path, None)
        self.waiting.pop(path, None)


def _asks(decision: Decision | None) -> object:
    return decision and (decision.method, decision.mask, decision.mixed)
