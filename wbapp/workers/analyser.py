"""Finds out what each photo's light is: from the cache if it can, and else by looking."""

import hashlib
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from wbapp.decoding.former_identity import FormerIdentity, identify_as_formerly
from wbapp.decoding.identity import Identity, identify, signature
from wbapp.decoding.raw.adobe_profiles import adobes_camera
from wbapp.errors import PhotoError, UserError
from wbapp.estimators.estimate import Estimate
from wbapp.estimators.methods import METHODS, Estimators
from wbapp.networks.catalogue import Weights
from wbapp.photos.masks import OwnMask
from wbapp.photos.photo import Facts
from wbapp.photos.thumbnail import Thumbnail
from wbapp.resolving.analysis import Analysis
from wbapp.workers import jobs
from wbapp.workers.batch import Batch
from wbapp.workers.cache import Cache
from wbapp.workers.decoder import Decoder
from wbapp.workers.network_thread import NetworkThread

_ESTIMATES_IN_FLIGHT = 32
_FILES_AT_ONCE = 4


@dataclass(frozen=True)
class Request:
    """All that a photo's estimate depends on."""

    path: Path
    identity: Identity
    method: str
    weights: Weights
    mask: OwnMask | None = None
    is_mixed: bool = False

    @property
    def key(self) -> str:
        names = list(METHODS[self.method].models)
        if self.is_mixed:
            names.append("mixed")
        models = [self.weights.digest(name) for name in names]
        asked = ascii((self.identity.file, self.method, models, self.mask))
        return f"analysis {hashlib.sha256(asked.encode()).hexdigest()[:32]}"


Answer = tuple[Request, Analysis | Exception]


def check_unchanged(path: Path, identity: Identity) -> None:
    """A cloud drive changes a file's signature as it fetches it, and leaves its content alone."""
    if signature(path) != identity.signature and identify(path).file != identity.file:
        raise PhotoError("it changed while it was being read; try again")


class Analyser:
    """Any thread may use it. No decoder starts, and torch does not load, until one is needed."""

    def __init__(self, device: str = "auto", tell: Callable[[str], None] = lambda _: None) -> None:
        self.cache = Cache()
        self._keeping = threading.Lock()
        self._network = NetworkThread(lambda weights: Estimators(device, weights, tell))

    @property
    def device_name(self) -> str:
        return self._network.device_name

    def close(self, *, wait: bool = False) -> None:
        """A program that goes on must `wait`: Python cannot end while torch is loading."""
        self._network.close(wait=wait)
        self.cache.close()

    def warm_up(self, method: str, weights: Weights) -> None:
        self._network.warm_up(method, weights)

    def identify(self, paths: Sequence[Path]) -> list[Identity | Exception]:
        """A file that has not been written to since it was last seen is not read again."""
        keys = [f"identity {os.path.abspath(path)!a}" for path in paths]
        known = self.cache.get_many(keys)

        def one(path: Path, key: str) -> Identity | Exception:
            try:
                unchanged = key in known and known[key].signature == signature(path)
                return known[key] if unchanged else identify(path)
            except (OSError, UserError) as error:
                return error

        with ThreadPoolExecutor(_FILES_AT_ONCE, "identify") as threads:
            found = list((map if len(known) == len(keys) else threads.map)(one, paths, keys))
        self.cache.put({
            key: each for key, each in zip(keys, found, strict=True)
            if isinstance(each, Identity) and each is not known.get(key)
        })  # fmt: skip
        return found

    def former_identity(self, path: Path, identity: Identity) -> FormerIdentity:
        if not (found := self.cache.get(key := f"former identity {identity.file}")):
            self.cache.put({key: (found := identify_as_formerly(path))})
        return found

    def facts(self, path: Path) -> Facts:
        with closing(Decoder()) as decoder:
            return decoder.call(jobs.overview, path).facts

    def known(self, requests: Sequence[Request]) -> list[Answer]:
        keys = [request.key for request in requests]
        kept = self._analyses(keys)
        return [(each, kept[key]) for each, key in zip(requests, keys, strict=True) if key in kept]

    def analyse(self, requests: Sequence[Request], batch: Batch) -> Iterator[Answer]:
        """Yield the answers that are known at once, and the others as they are found."""

        def work(request: Request) -> Analysis:
            self.warm_up(request.method, request.weights)
            with batch.pool.lease() as decoder:
                overview = decoder.call(jobs.overview, request.path.absolute())
                if METHODS[request.method].needs_chart:
                    chart = decoder.call(jobs.chart, request.path.absolute())
                    overview = replace(overview, sample=replace(overview.sample, chart=chart))
                check_unchanged(request.path, request.identity)
                estimate = self._submit(request, overview)
                batch.prefetch.prepare(request.path, decoder)
            return self._keep(request, overview, batch.wait_for(estimate))

        known = dict(self.known(requests))
        yield from known.items()
        unknown = [request for request in requests if request not in known]
        yield from batch.each(unknown, work, _ESTIMATES_IN_FLIGHT)

    def analyse_now(self, request: Request, overview: jobs.Overview) -> Future[Analysis]:
        """Estimate a photo that is decoded already, ahead of all others."""
        answer: Future[Analysis] = Future()

        def pass_on(asked: Future[Estimate]) -> None:
            if asked.cancelled():
                answer.cancel()
            elif error := asked.exception():
                answer.set_exception(error)
            else:
                answer.set_result(self._keep(request, overview, asked.result()))

        if known := self._analyses([request.key]).get(request.key):
            answer.set_result(known)
        else:
            self._submit(request, overview, urgent=True).add_done_callback(pass_on)
        return answer

    def thumbnail(self, identity: Identity) -> Thumbnail | None:
        return self.cache.get(f"thumbnail {identity.file}")

    def keep_thumbnail(self, identity: Identity, thumbnail: Thumbnail) -> None:
        self.cache.put({f"thumbnail {identity.file}": thumbnail})

    def _analyses(self, keys: list[str]) -> dict[str, Analysis]:
        """One that was made without its camera's matrix lasts until Adobe's profile is there."""
        kept = self.cache.get_many(keys).items()
        return {
            key: each
            for key, each in kept
            if each.facts.has_matrix or not adobes_camera(each.facts)
        }

    def _submit(
        self, request: Request, overview: jobs.Overview, *, urgent: bool = False
    ) -> Future[Estimate]:
        self.keep_thumbnail(request.identity, overview.thumbnail)
        mask = request.mask.classes(overview.facts.orientation) if request.mask else None
        sample = replace(overview.sample, mask=mask, is_mixed=request.is_mixed)
        return self._network.submit(request.method, request.weights, sample, urgent=urgent)

    def _keep(self, request: Request, overview: jobs.Overview, estimate: Estimate) -> Analysis:
        analysis = Analysis(
            overview.facts,
            overview.sample.camera,
            overview.sample.before,
            estimate,
            overview.palette,
        )
        # The photo on screen may be estimated twice, and last digits vary with the batch.
        # The first answer stands, so that the window and the commands deliver the same bytes.
        with self._keeping:
            if first := self._analyses([request.key]).get(request.key):
                return first
            self.cache.put({request.key: analysis})
        return analysis
