"""A training run: its folder, its settings, and the resumable loop that every stage uses."""

import math
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import ParamSpec, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..atomic import replacing
from ..errors import ModelError
from ..models.outside import load_generator
from ..models.trained import file_of, trained_folder
from ..models.weight_files import Network, load_network, place, save_network
from ..nets.mobile_stylegan import MobileStyleGAN
from ..terminal import progress_bar
from .presets import Preset, Schedule

Losses = dict[str, Tensor]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_CHECKPOINT_SECONDS = 60
_REPORT_STEPS = 25
_WARM_UP = 0.03


@dataclass
class Run:
    out: Path
    preset: Preset
    device: torch.device
    weights: Path | None = None  # supplies the networks that this run has not made
    labelled: Path | None = None
    photos: Path | None = None
    attributes: Path | None = None
    minutes: float | None = None  # a stage's time, in place of the preset's steps
    compile: bool = False
    fine_tune: bool = False

    @cached_property
    def work(self) -> Path:
        """Checkpoints, logs and the dataset: everything that the editor does not need."""
        (self.out / "work").mkdir(parents=True, exist_ok=True)
        return self.out / "work"

    @cached_property
    def generator(self) -> MobileStyleGAN:
        with progress_bar() as progress:
            return load_generator(self.weights, progress).to(self.device)

    def load(self, kind: type[Network]) -> Network:
        own = self.out / file_of(kind)
        path = own if own.exists() else trained_folder(self.weights) / own.name
        return self.place(load_network(kind, path))

    def save(self, network: nn.Module) -> None:
        save_network(network, self.out / file_of(type(network)))

    def place(self, network: Network) -> Network:
        return place(network, self.device)

    def compiled(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        return torch.compile(function, dynamic=False, disable=not self.compile)

    def mixed_precision(self) -> torch.autocast:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.device.type == "cuda")

    def batches(self, total: int, description: str) -> Iterator[slice]:
        """Slices of `range(total)` for passes that learn nothing."""
        size = 64 if self.device.type == "cuda" else 4
        for start in tqdm(range(0, total, size), description, mininterval=1):
            yield slice(start, min(start + size, total))

    def optimise(
        self,
        name: str,
        network: nn.Module,
        optimiser: torch.optim.Optimizer,
        losses_at: Callable[[float], Losses],
        schedule: Schedule,
        time_share: float = 1.0,
    ) -> None:
        """Minimise the sum of `losses_at(progress)`, going on from a checkpoint if there is one."""
        checkpoint = self.work / f"{name}.pt"
        peak_rates = [group["lr"] for group in optimiser.param_groups]
        first_step, progress = 0, 0.0
        if checkpoint.exists():
            state = torch.load(checkpoint, self.device, weights_only=True)
            network.load_state_dict(state["network"])
            optimiser.load_state_dict(state["optimiser"])
            first_step, progress = state["step"], state["progress"]
        network.train()
        saved = ticked = time.monotonic()
        # On a GPU a longer step is compiling or tuning kernels, which is not training time.
        longest_step = 0.5 if self.device.type == "cuda" else math.inf
        recent: list[Losses] = []
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        with tqdm(desc=name, total=1, initial=progress, bar_format=layout, mininterval=1) as bar:
            for step in count(first_step + 1):
                if progress >= 1:
                    break
                for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                    group["lr"] = peak * _rate_factor(progress)
                losses = losses_at(progress)
                optimiser.zero_grad()
                torch.stack(list(losses.values())).sum().backward()
                nn.utils.clip_grad_norm_(network.parameters(), 1.0)
                optimiser.step()

                now = time.monotonic()
                if self.minutes is None:
                    progress = step / schedule.steps
                else:
                    spent = min(now - ticked, longest_step)
                    progress += spent / (60 * self.minutes * time_share)
                ticked = now
                bar.update(min(progress, 1) - bar.n)
                recent.append({key: value.detach() for key, value in losses.items()})
                due = progress >= 1 or now - saved > _CHECKPOINT_SECONDS
                if due or len(recent) == _REPORT_STEPS:
                    bar.set_postfix_str(self._report(name, step, recent), refresh=False)
                    recent = []
                if due:
                    state = {"network": network.state_dict(), "optimiser": optimiser.state_dict()}
                    with replacing(checkpoint) as scratch:
                        torch.save(state | {"step": step, "progress": progress}, scratch)
                    saved = now
        network.eval()

    def _report(self, name: str, step: int, recent: list[Losses]) -> str:
        means = {
            key: torch.stack([losses[key] for losses in recent if key in losses]).mean().item()
            for key in recent[-1]
        }
        if not all(map(math.isfinite, means.values())):
            raise ModelError(f"Training the {name} diverged by step {step}.")
        line = f"step {step} " + " ".join(f"{key} {mean:.3f}" for key, mean in means.items())
        with (self.work / f"{name}.log").open("a") as log:
            print(line, file=log)
        return line


def _rate_factor(progress: float) -> float:
    """A short warm-up, then a cosine down to nothing."""
    return min(1, 0.02 + progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
