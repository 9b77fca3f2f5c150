"""Fixed numbers as tensors."""

from functools import cache

import numpy as np
import torch
from numpy.typing import ArrayLike
from torch import Tensor


def constant(values: ArrayLike, like: Tensor) -> Tensor:
    """Return a tensor on the device of `like`. It is kept, since each copy makes a GPU wait."""
    array = np.asarray(values, np.float32)
    return _kept(array.tobytes(), array.shape, like.device)


@cache
def _kept(content: bytes, shape: tuple[int, ...], device: torch.device) -> Tensor:
    with torch.inference_mode(False):  # Or training could not use one that estimating had made.
        return torch.tensor(np.frombuffer(content, np.float32).reshape(shape), device=device)
