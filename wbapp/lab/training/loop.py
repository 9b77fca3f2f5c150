"""The training loop that every model shares: seeded, resumable, with progress."""

import io
import pickle
import time
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from rich.console import Console
from rich.progress import Progress
from torch import Tensor, nn

from wbapp.errors import UserError
from wbapp.lab.training.muon import Muon
from wbapp.networks.catalogue import read_file
from wbapp.networks.weights import load_weights
from wbapp.system.atomic import write_whole

_SECONDS_BETWEEN_CHECKPOINTS = 30
_SECONDS_BETWEEN_REPORTS = 2
_OF_THE_CLUSTERS = "centres", "bias"


@dataclass(frozen=True)
class Run:
    """Where and how a training runs, as against what it learns."""

    device: str = "cpu"
    seed: int = 0
    checkpoint: Path | None = None
    start_from: Path | None = None
    """Weights to carry on from, in place of random ones."""


def muon_and_adamw(network: nn.Module, rate: float, decay: float) -> list[torch.optim.Optimizer]:
    """Return Muon for the hidden matrices, and AdamW for the thin ones and the vectors."""
    hidden = {p for p in network.parameters() if p.ndim > 1 and min(p.flatten(1).shape) >= 16}
    return [
        Muon([p for p in network.parameters() if p in hidden], rate, decay),
        torch.optim.AdamW([p for p in network.parameters() if p not in hidden], rate, fused=True),
    ]


def warm_up_then_decay(progress: float) -> float:
    return min(0.02 + progress / 0.03, 1.0, (1.01 - progress) / 0.8)


def fit(
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
    loss_at: Callable[[float], Tensor],
    steps: int,
    run: Run,
    identity: str,
    schedule: Callable[[float], float] = warm_up_then_decay,
) -> None:
    """Minimise `loss_at(share of the steps done)`, which draws its batch with torch's generator.

    A checkpoint is taken up only if it has the same `identity`: a text that names recipe and data.
    """
    identity = f"{identity} seed {run.seed}"
    rates = [[group["lr"] for group in optimiser.param_groups] for optimiser in optimisers]
    if run.start_from:
        identity += f" from {_take_weights(run.start_from, network)}"
    start = _resume(run.checkpoint, identity, network, optimisers)
    console = Console(stderr=True)
    if start:
        console.print(f"Resuming at step {start} of {steps}")
    saved_at = shown_at = time.monotonic()
    losses: list[Tensor] = []
    network.train()
    with Progress(console=console, transient=True) as bar:
        task = bar.add_task("Training", total=steps, completed=start)
        for step in range(start, steps):
            # Seeding each step makes a resumed run the same as an unbroken one.
            torch.manual_seed(run.seed * 10_000_019 + step)
            loss = loss_at(step / steps)
            network.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 5.0)
            for optimiser, own_rates in zip(optimisers, rates, strict=True):
                for group, rate in zip(optimiser.param_groups, own_rates, strict=True):
                    group["lr"] = rate * schedule(step / steps)
                optimiser.step()
            losses.append(loss.detach())
            now = time.monotonic()
            is_due = step + 1 == steps or now - saved_at > _SECONDS_BETWEEN_CHECKPOINTS
            # Reading a number makes a GPU wait, so it is not done at every step.
            if not is_due and now - shown_at < _SECONDS_BETWEEN_REPORTS:
                continue
            recent, shown_at, losses = float(torch.stack(losses).mean()), now, []
            bar.update(task, completed=step + 1, description=f"Training, loss {recent:.3f}")
            if is_due:
                _save(run.checkpoint, identity, step + 1, network, optimisers)
                saved_at = time.monotonic()
                if not console.is_terminal:
                    console.print(f"step {step + 1} of {steps}, loss {recent:.3f}")
    network.eval()


def _take_weights(path: Path, network: nn.Module) -> int:
    """Take the layers that the file has too, and return its checksum. The clusters are new."""
    header, content = read_file(path)
    own, given = network.state_dict(), load_weights(path, header.kind)[1]
    taken = {
        name: values
        for name, values in given.items()
        if name in own and name.removeprefix("scorer.") not in _OF_THE_CLUSTERS
    }
    if not taken or any(values.shape != own[name].shape for name, values in taken.items()):
        raise UserError(f"{path}: these weights are of another network, or of another width")
    network.load_state_dict(taken, strict=False)
    return zlib.crc32(content)


def _save(
    path: Path | None,
    identity: str,
    step: int,
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
) -> None:
    if not torch.stack([each.isfinite().all() for each in network.parameters()]).all():
        raise UserError(f"the training diverged by step {step}; lower its learning_rate")
    if path is None:
        return
    state = {"identity": identity, "step": step, "network": network.state_dict()}
    content = io.BytesIO()
    torch.save({**state, "optimisers": [each.state_dict() for each in optimisers]}, content)
    write_whole(path, content.getbuffer(), replace=True)


def _resume(
    path: Path | None,
    identity: str,
    network: nn.Module,
    optimisers: Sequence[torch.optim.Optimizer],
) -> int:
    if path is None or not path.exists():
        return 0
    try:
        state = torch.load(path, map_location="cpu", weights_only=True)
    except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
        raise UserError(f"{path}: the checkpoint is damaged; delete it to start again") from error
    if state.get("identity") != identity:
        raise UserError(f"{path}: made with other data or settings; delete it to start again")
    network.load_state_dict(state["network"])
    for optimiser, saved in zip(optimisers, state["optimisers"], strict=True):
        optimiser.load_state_dict(saved)
    return int(state["step"])
