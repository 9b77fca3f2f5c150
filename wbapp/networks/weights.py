"""Weights files: safetensors, which cannot run code, with their configuration in the header."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import safetensors
import safetensors.torch
from torch import Tensor, nn

from wbapp.errors import WeightsError
from wbapp.networks.catalogue import FORMAT_VERSION, NOT_WEIGHTS, read_file
from wbapp.system.atomic import write_whole

Network = TypeVar("Network", bound=nn.Module)


def save_weights(path: Path, kind: str, config: dict[str, Any], network: nn.Module) -> None:
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    header = json.dumps({"format": FORMAT_VERSION, "kind": kind, "config": config})
    write_whole(path, safetensors.torch.save(tensors, {"wbapp": header}), replace=True)


def load_weights(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    header, content = read_file(path)
    if header.kind != kind:
        raise WeightsError(f"{path}: these are weights for the {header.kind}, not the {kind}")
    try:
        tensors = safetensors.torch.load(content)
    except safetensors.SafetensorError as error:
        raise WeightsError(f"{path}: {NOT_WEIGHTS}") from error
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise WeightsError(f"{path}: the weights are damaged")
    return header.config, tensors


@contextmanager
def configured_by(path: Path) -> Iterator[None]:
    """Blame the file for whatever goes wrong in building the network that it describes."""
    try:
        yield
    except (AttributeError, LookupError, TypeError, ValueError, RuntimeError) as error:
        raise WeightsError(f"{path}: the weights do not match their configuration") from error


def restore(network: Network, tensors: dict[str, Tensor], path: Path) -> Network:
    with configured_by(path):
        network.load_state_dict(tensors)
    return network.eval()
