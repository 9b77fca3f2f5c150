"""Runs networks on a GPU where there is one, and carries on with the CPU if it fails."""

import copy
import os
from collections.abc import Callable
from typing import TypeVar, cast

import torch
from torch import nn

from wbapp.errors import describe
from wbapp.networks.weights import Network

Result = TypeVar("Result")


def _may_be_the_gpus(error: Exception) -> bool:
    """Say if a GPU can cause this error. Any other is a mistake in the app, and is shown as one."""
    if isinstance(error, TypeError):  # MPS raises it for a type of number that it lacks.
        return "MPS" in str(error)
    if isinstance(error, AssertionError):  # Torch raises it for a build or driver without CUDA.
        return "CUDA" in str(error)
    return isinstance(error, RuntimeError) and not isinstance(error, RecursionError)


class Device:
    def __init__(self, wanted: str, tell: Callable[[str], None]) -> None:
        self._tell = tell
        self._copies: dict[nn.Module, nn.Module] = {}
        wanted = os.environ.get("WBAPP_DEVICE", wanted) if wanted == "auto" else wanted
        self.kind = "cuda" if wanted != "cpu" and torch.cuda.is_available() else "cpu"
        if wanted == "auto" and torch.backends.mps.is_available():
            self.kind = "mps"
        if wanted == "cuda" and self.kind == "cpu":
            tell("No CUDA device was found, so the CPU is used.")

    @property
    def name(self) -> str:
        return (
            f"CUDA ({torch.cuda.get_device_name()})" if self.kind == "cuda" else self.kind.upper()
        )

    def run(self, network: Network, work: Callable[[Network], Result]) -> Result:
        """Call `work` with the network on this device. It may be called twice."""
        if self.kind == "cpu":
            return work(network)
        try:
            # A broken GPU may not hand the weights back, so it is given a copy.
            if network not in self._copies:
                self._copies[network] = copy.deepcopy(network).to(self.kind)
            # TF32 convolutions keep ten bits, too few to agree with the CPU.
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                return work(cast(Network, self._copies[network]))
        except Exception as error:
            if not _may_be_the_gpus(error):
                raise
            result = work(network)  # If this fails too, the GPU is not to blame, and is kept.
            self._give_up(error)
            return result

    def attempt(self, work: Callable[[str], Result]) -> Result:
        """Call `work` with the kind of device. Called again, a training resumes its checkpoint."""
        if self.kind != "cpu":
            try:
                return work(self.kind)
            except Exception as error:
                if not _may_be_the_gpus(error):
                    raise
                self._give_up(error)
        return work("cpu")

    def _give_up(self, error: Exception) -> None:
        self.kind = "cpu"
        self._copies.clear()
        self._tell(f"The GPU failed, so the CPU is used: {describe(error)[:160]}")
