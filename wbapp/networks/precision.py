"""Where half as many digits make a network faster."""

import torch


def half_precision(device: str, *, wanted: bool = True, on_cpu: bool = False) -> torch.autocast:
    """Return a context for bfloat16, where the hardware has it.

    A CPU gains only on frozen networks: it trains small convolutions more slowly with it.
    """
    if device == "cuda":
        is_fast = torch.cuda.is_bf16_supported(including_emulation=False)
        return torch.autocast("cuda", torch.bfloat16, wanted and is_fast)
    is_fast = on_cpu and device == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.autocast("cpu", torch.bfloat16, wanted and is_fast)
