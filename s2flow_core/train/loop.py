"""The resumable loop that every stage learns in."""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from tqdm import tqdm

from ..errors import ModelError
from .checkpoint import Checkpoint
from .journal import Journal, Losses
from .presets import Schedule
from .run import Run

_CHECKPOINT_SECONDS = 60
_REPORT_STEPS = 25
_WARM_UP = 0.03
_VALIDATION_SEED = 2**40  # no run's own seed comes near


@dataclass
class Step:
    progress: float  # from 0 to 1
    validating: bool = False
    sheet: list[Tensor] = field(default_factory=list)  # batches of pictures or masks to show


def optimise(
    run: Run,
    name: str,
    network: nn.Module,
    optimiser: torch.optim.Optimizer,
    losses_at: Callable[[Step], Losses],
    schedule: Schedule,
    time_share: float = 1.0,
    validate: bool = True,
) -> None:
    """Minimise the sum of the losses, going on from a checkpoint if there is one."""
    team, peak_rates = run.team, [group["lr"] for group in optimiser.param_groups]
    # The team shares one seed outside this loop, and so builds the same networks and data.
    shared_seed = int(torch.randint(2**31, ()))
    torch.manual_seed(shared_seed + 1 + team.rank)
    checkpoint = Checkpoint(run.work / f"{name}.pt", network, optimiser, team)
    step, progress = checkpoint.restore()
    saved = ticked = time.monotonic()
    # On a GPU a longer step is compiling or tuning kernels, which is not training time.
    longest_step = 0.5 if run.device.type == "cuda" else math.inf
    recent: list[Losses] = []
    with ExitStack() as stack:
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        bar = tqdm(None, name, 1, initial=progress, bar_format=layout, disable=not team.leads)
        stack.enter_context(bar)
        journal = team.leads and stack.enter_context(closing(Journal(run.work, name, step)))
        while progress < 1:
            step += 1
            for group, peak in zip(optimiser.param_groups, peak_rates, strict=True):
                group["lr"] = peak * _rate_factor(progress)
            network.train()
            losses = losses_at(Step(progress))
            optimiser.zero_grad()
            torch.stack(list(losses.values())).sum().backward()
            team.average(p.grad for p in network.parameters() if p.grad is not None)
            if not nn.utils.clip_grad_norm_(network.parameters(), 1.0).isfinite():
                raise ModelError(
                    f"Training the {name} diverged at step {step}. Its last checkpoint is intact."
                )
            optimiser.step()
            recent.append({key: value.detach() for key, value in losses.items()})

            now = time.monotonic()
            if run.minutes is None:
                progress = step / schedule.steps
            else:
                progress += min(now - ticked, longest_step) / (60 * run.minutes * time_share)
            # The leader's clock decides, so that all take the same steps.
            progress, due = team.gather((progress, now - saved > _CHECKPOINT_SECONDS))[0]
            due |= progress >= 1
            bar.update(min(progress, 1) - bar.n)
            if due or len(recent) == _REPORT_STEPS:
                if journal:
                    bar.set_postfix_str(journal.write("training", step, recent), refresh=False)
                recent = []
            if due:
                checkpoint.save(step, progress)
                if journal and validate:
                    _validate(run, network, losses_at, journal, step)
                saved = now
            ticked = time.monotonic()
    network.eval()
    team.average(network.buffers())
    torch.manual_seed(shared_seed)


def _validate(
    run: Run, network: nn.Module, losses_at: Callable[[Step], Losses], journal: Journal, step: int
) -> None:
    """The same unseen cases each time, at the hardest stage of the curriculum."""
    network.eval()
    trial = Step(1, validating=True)
    with run.own_randomness(_VALIDATION_SEED):
        recent = [{k: v.detach() for k, v in losses_at(trial).items()} for _ in range(2)]
    journal.write("validation", step, recent)
    if trial.sheet:
        journal.show(step, trial.sheet)


def _rate_factor(progress: float) -> float:
    """A short warm-up, then a cosine down to nothing."""
    return min(1, 0.02 + progress / _WARM_UP) * (1 + math.cos(math.pi * progress)) / 2
