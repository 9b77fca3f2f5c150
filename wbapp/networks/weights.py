"""Weights files: safetensors, which cannot run code, with their configuration in the header."""

import json
from pathlib import Path
from typing import Any, TypeVar

import safetensors
import safetensors.torch
from torch import Tensor, nn

from wbapp.atomic import write_whole
from wbapp.errors import UserError, describe

FORMAT_VERSION = 1

Network = TypeVar("Network", bound=nn.Module)


def save_weights(path: Path, kind: str, config: dict[str, Any], network: nn.Module) -> None:
    tensors = {name: value.cpu().contiguous() for name, value in network.state_dict().items()}
    header = json.dumps({"format": FORMAT_VERSION, "kind": kind, "config": config})
    write_whole(path, safetensors.torch.save(tensors, {"wbapp": header}), replace=True)


def kind_of(path: Path) -> str:
    return _read(path)[0]


def load_weights(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Tensor]]:
    found, config, tensors = _read(path)
    if found != kind:
        raise UserError(f"{path}: these are weights for the {found}, not the {kind}")
    return config, tensors


def _read(path: Path) -> tuple[str, dict[str, Any], dict[str, Tensor]]:
    try:
        content = path.read_bytes()
        tensors = safetensors.torch.load(content)
        # The library gives metadata only for paths that are valid UTF-8, so read its JSON here.
        length = int.from_bytes(content[:8], "little")
        header = json.loads(json.loads(content[8 : 8 + length])["__metadata__"]["wbapp"])
        version, found, config = int(header["format"]), header["kind"], dict(header["config"])
    except OSError as error:
        raise UserError(f"{path}: {describe(error)}") from error
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path}: not a wbapp weights file, or cut short") from error
    if version > FORMAT_VERSION:
        raise UserError(f"{path}: these weights need a newer wbapp")
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise UserError(f"{path}: the weights are damaged")
    return found, config, tensors


def restore(network: Network, tensors: dict[str, Tensor], path: Path) -> Network:
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        raise UserError(f"{path}: the weights do not match their configuration") from error
    return network.eval()
